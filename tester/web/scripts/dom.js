// Small helpers for the document. Text only ever enters it as text nodes.

/**
 * The first element that matches, which must be of the given type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function makeButton(text, action) {
  const button = make("button", "", text);
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {() => string | Promise<string>} getText
 * @param {string} [label]
 */
export function makeCopyButton(getText, label = "Copy") {
  const button = makeButton(label, async () => {
    try {
      await navigator.clipboard.writeText(await getText());
      button.textContent = "Copied";
    } catch {
      button.textContent = "Could not copy";
    }
    setTimeout(() => (button.textContent = label), 1500);
  });
  return button;
}

/**
 * The elements of one of our own `.html` files. Never give it users' text.
 * @param {string} markup
 */
export function fromMarkup(markup) {
  return document.createRange().createContextualFragment(markup);
}

/**
 * The JSON in a data element.
 * @param {string} id
 */
export function embedded(id) {
  return JSON.parse(find(`#${id}`, HTMLScriptElement).text);
}

/**
 * A colour of the style sheet's palette, in the present scheme.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {() => void} redraw
 * @param {AbortSignal} [signal] Ends the listening.
 */
export function onSchemeChange(redraw, signal) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal });
}

/**
 * Whether a key is meant for a field or for the browser, and so is no shortcut of ours.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target, ctrlKey, metaKey, altKey }) {
  const fields = "textarea, [contenteditable], input:not([type=checkbox], [type=range])";
  return ctrlKey || metaKey || altKey || (target instanceof Element && target.matches(fields));
}

const GROUPED = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 21 });

/** @param {number | bigint} value */
export function grouped(value) {
  return GROUPED.format(value);
}
