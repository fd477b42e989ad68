// What a contest's program drew. It is not our text, so it gets a frame that reaches nothing.

import { make } from "./dom.js";

/** In pixels. A taller picture scrolls. */
const MAX_HEIGHT = 2000;

// `fit.js`, which the tester puts before each picture, says how tall it is.
addEventListener("message", ({ source, data }) => {
  const frames = [...document.querySelectorAll("iframe")];
  const frame = frames.find((each) => each.contentWindow === source);
  if (frame?.matches(".picture") && data?.height >= 1) {
    frame.style.height = `${Math.min(Math.ceil(data.height), MAX_HEIGHT)}px`;
  }
});

/**
 * @param {string} title
 * @param {{html: string} | {url: string}} source
 */
export function makeFrame(title, source) {
  const frame = make("iframe", "picture");
  // Without `allow-same-origin`, its scripts cannot read this page or act in its name.
  frame.setAttribute("sandbox", "allow-scripts");
  frame.referrerPolicy = "no-referrer";
  frame.title = title;
  if ("url" in source) frame.src = source.url;
  else frame.srcdoc = source.html;
  return frame;
}
