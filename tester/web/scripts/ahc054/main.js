// Gives a page the player of AHC054's games, with its styles.

import style from "./player.css";
import { Player } from "./player.js";

const sheet = new CSSStyleSheet();
sheet.replaceSync(style);
document.adoptedStyleSheets.push(sheet);

/** @type {typeof mountReplay} */
const mount = (root, recording, options) =>
  new Player(root, /** @type {import("./types").Recording} */ (recording), options);
globalThis.mountReplay = mount;
