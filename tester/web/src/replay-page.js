// The page that `tester vis` writes.

import { embedded, find } from "./dom.js";
import { Player } from "./player.js";

new Player().load(embedded("replay"), Number(find("main", HTMLElement).dataset.turn));
