// The page that `tester vis` writes.

import { mountCase } from "./case.js";
import { embedded, find } from "./dom.js";

const main = find("main", HTMLElement);
mountCase(main, embedded("replay"), { turn: Number(main.dataset.turn) });
