// Added to the contest's web visualiser, where it fills in the boxes with what the dashboard sends.
// It is served as it stands, with no bundling.

(() => {
  // A sandboxed page throws at any mention of its storage. This stand-in forgets everything.
  for (const name of ["localStorage", "sessionStorage"]) {
    const value = { getItem: () => null, setItem() {}, removeItem() {}, clear() {} };
    Object.defineProperty(window, name, { value });
  }

  /** @type {Record<string, string> | undefined} */
  let wanted;
  let isTouched = false;

  /** @param {string} id */
  const box = (id) => /** @type {HTMLInputElement | null} */ (document.getElementById(id));

  function fill() {
    if (!wanted || isTouched) return;
    // The seed gets no event: the page would make its own case, which may not be the one played.
    for (const id of ["seed", "input", "output"]) {
      const element = box(id);
      if (element) element.value = wanted[id];
    }
    for (const id of ["input", "output"]) {
      box(id)?.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  addEventListener("message", (event) => {
    if (event.source !== parent) return;
    wanted = event.data;
    fill();
  });
  for (const type of ["pointerdown", "keydown"]) {
    addEventListener(type, () => (isTouched = true), { capture: true });
  }

  // The page starts when its WebAssembly is ready, which may be after it has loaded. It then
  // overwrites the boxes or begins to listen to them, so they are filled once more.
  for (const name of /** @type {const} */ (["instantiate", "instantiateStreaming"])) {
    /** @type {(...parameters: any[]) => Promise<unknown>} */
    const original = WebAssembly[name];
    /** @param {...unknown} parameters */
    const value = (...parameters) => original(...parameters).finally(() => setTimeout(fill, 50));
    Object.defineProperty(WebAssembly, name, { value });
  }
  setInterval(() => {
    /** @param {string} id A text area holds its lines with LF. */
    const differs = (id) => box(id) && box(id)?.value !== wanted?.[id].replace(/\r\n?/g, "\n");
    if (differs("input") || differs("output")) fill();
  }, 250);
})();
