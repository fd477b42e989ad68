// Contests' pictures and web visualisers in the dashboard: they work, and they reach nothing.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after } from "node:test";

import { contest, dashboardTest, run, sees } from "./dashboard/served.js";
import { look } from "./harness.js";

/** A module with one function, `twice`. */
const WASM = Buffer.from(
  "0061736d0100000001060160017f017f0302010007090105747769636500000a09010700200020006a0b",
  "hex",
);

/** It starts as AtCoder's are said to: once its module is ready, it makes a case of its own. */
const STAND_IN = {
  "/ahc000/vis.html": `<!doctype html><script src="/libraries/shout.js"></script>
    <p><label>Seed <input type="number" id="seed" value="0"></label></p>
    <textarea id="input" oninput="window.draw?.()"></textarea>
    <textarea id="output" oninput="window.draw?.()"></textarea>
    <p id="result"></p>
    <script type="module">
      import init from "./vis.js";
      const { twice } = await init();
      const [seed, input, output] = document.querySelectorAll("input, textarea");
      window.draw = () => {
        const words = [seed.value, input.value.trim(), twice(output.value)];
        document.getElementById("result").textContent = shout(words.join(" / "));
      };
      localStorage.setItem("visited", "yes");
      input.value = "its own case";
      output.value = "";
      draw();
    </script>`,
  "/ahc000/vis.js": `export default async function init() {
    await new Promise((resume) => setTimeout(resume, 300));
    const source = fetch(new URL("vis_bg.wasm", import.meta.url));
    return (await WebAssembly.instantiateStreaming(source)).instance.exports;
  }`,
  "/ahc000/vis_bg.wasm": WASM,
  "/libraries/shout.js": "window.shout = (text) => `${text}!`;",
};

const site = createServer((request, response) => {
  const file = STAND_IN[request.url];
  response.writeHead(file ? 200 : 404).end(file);
});
const listening = once(site.listen(0, "127.0.0.1"), "listening");
after(() => site.close());

async function withVisualiser() {
  await listening;
  const project = contest();
  const setting = `visualiser = "http://127.0.0.1:${site.address().port}/ahc000/vis.html"`;
  const settings = readFileSync(project.path("tester.toml"), "utf8");
  project.write("tester.toml", settings.replace("[problem]", `[problem]\n${setting}`));
  run(project, "--seeds", "0-2", "-m", "private");
  run(project, "--seeds", "0-2", "--solver", "small");
  return project;
}

/**
 * What a script in `frame` can learn or change, even if it is told the secret address.
 * @param element Any element of the frame.
 */
function reachFrom(element, address) {
  return element.evaluate(async (_, secret) => {
    const attempts = {
      parent: () => parent.document.title,
      sibling: () => parent[parent[0] === window ? 1 : 0].document.title,
      data: () => fetch(`${secret}api/names`).then((response) => response.text()),
      script: () => import(`${secret}dashboard.js`),
      top: () => (top.location = "about:blank"),
    };
    const reached = [];
    for (const [name, attempt] of Object.entries(attempts)) {
      await Promise.resolve()
        .then(attempt)
        .then(
          () => reached.push(name),
          () => {},
        );
    }
    const body = JSON.stringify({ seeds: "0" });
    await fetch(`${secret}api/start`, { method: "POST", mode: "no-cors", body }).catch(() => {});
    const known = [location.href, document.baseURI, document.referrer, name].join();
    return known.includes(new URL(secret).pathname) ? [...reached, "secret"] : reached;
  }, address);
}

dashboardTest(
  "the web visualiser is fetched on request and filled in, and no contest's page reaches the data",
  withVisualiser,
  async ({ page, address, open }) => {
    await open("case?seed=1");
    await page.getByLabel("A", { exact: true }).selectOption({ index: 2 });
    const frames = [0, 1].map((place) => page.frameLocator("iframe").nth(place));
    await frames[1].getByText("cost 1085").waitFor();
    assert.deepEqual(await reachFrom(frames[0].locator("#cost"), address), []);

    await page.getByRole("button", { name: "Web visualiser" }).click();
    await sees(page, "#viewer h2", "has not been fetched");
    await page.getByText("Fetch it").click();
    await frames[0].getByText("1 / 17 1 1 / 2290!").waitFor();
    await frames[1].getByText("1 / 17 1 1 / 2170!").waitFor();
    await look(page, "visualiser");
    assert.deepEqual(await reachFrom(frames[0].locator("#result"), address), []);

    site.close();
    await page.keyboard.press("j");
    await frames[1].getByText("2 / 24 1 2 / 2292!").waitFor();
    await frames[1].locator("#output").fill("");
    await frames[1].locator("#output").pressSequentially("21", { delay: 300 });
    await frames[1].getByText("2 / 24 1 2 / 42!").waitFor();
    const status = await page.evaluate(() => fetch("api/status").then((answer) => answer.json()));
    assert.equal(status.launch, null);
  },
);

dashboardTest(
  "with no visualiser set, its tab says how to set one",
  () => {
    const project = contest();
    run(project, "--seeds", "0");
    return project;
  },
  async ({ page, open }) => {
    await open("case?tab=visualiser");
    await sees(page, "#viewer", "tester serve --visualiser");
  },
);
