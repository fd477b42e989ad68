// Runs in a picture's frame. It scales the picture down to the frame's width, and tells the page
// round it how tall that makes it.

let fittedWidth = 0;

function fit() {
  if (innerWidth === fittedWidth) return;
  fittedWidth = innerWidth;
  const root = document.documentElement;
  root.style.zoom = "1";
  const [room, width] = [root.clientWidth, root.scrollWidth];
  if (width > room) root.style.zoom = String(room / (width + 8));
  parent.postMessage({ height: root.getBoundingClientRect().height }, "*");
}

addEventListener("load", () => {
  fit();
  addEventListener("resize", fit);
});
