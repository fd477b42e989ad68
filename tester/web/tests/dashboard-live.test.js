// The dashboard while real runs start, grow and stop.

import assert from "node:assert/strict";

import { contest, dashboardTest, run, sees, start } from "./dashboard/served.js";
import { HOSTILE, look } from "./harness.js";

function withBaseline() {
  const project = contest();
  run(project, "--seeds", "0-119", "--name", "base");
  return project;
}

dashboardTest(
  "a run from a terminal appears, and its interval narrows",
  withBaseline,
  async ({ page, project, open, context }) => {
    await open("runs");
    await sees(page, "#live h2", "latest base");
    project.write(".tester/gate", "50");
    start(context, project, "run", "--seeds", "0-119", "-e", "EFFORT=40", "-m", HOSTILE);
    await sees(page, "#live", "50 of 120 cases");
    await sees(page, "#status", "Running");
    await sees(page, "#live h2", HOSTILE);
    const width = async () => {
      const text = await page.locator("#live .range").first().innerText();
      const [low, high] = text.replaceAll("−", "-").match(/[-+][\d.]+/g) ?? [];
      return Number(high) - Number(low);
    };
    const early = await width();

    // What is being typed outlives the rows' changing round it.
    await sees(page, "#all-runs tbody tr", "running");
    const name = page.locator("#all-runs .name input").first();
    await name.fill("keen");
    project.write(".tester/gate", "110");
    await sees(page, "#all-runs tbody tr", "running 110");
    await sees(page, "#live", "110 pairs");
    assert.ok((await width()) < early);
    await page.keyboard.type("er\n");
    await sees(page, "#live h2", "running keener");
    await look(page, "live");

    await page.getByText("Compare with base").click();
    await sees(page, ".notice", "run in progress");
    project.write(".tester/gate", "120");
    await page.locator("#status").waitFor({ state: "hidden" });
    await page.getByText("Show newer results").click();
    await sees(page, "#runs tr:last-child td", /^120$/);
    await page.goBack();
    await sees(page, "#live h2", "latest keener");
    await sees(page, "#live.stack .good", "better than base");
  },
);

dashboardTest(
  "the page starts a named solver and stops it",
  withBaseline,
  async ({ page, project, open, stopServer }) => {
    await open("runs");
    const form = page.locator("#launcher");
    await form.getByLabel("Seeds").fill("0-9x");
    await form.getByText("Start run").click();
    await sees(page, "#launcher [role=alert]", "is not a seed");

    await form.getByLabel("Seeds").fill("0-29");
    await form.getByLabel("Solver").selectOption("broken");
    await form.getByText("Start run").click();
    await sees(page, "#launcher details[open] pre", "no such compiler");

    // Against a baseline the seeds are shuffled, and the run waits when it comes to the last.
    project.write(".tester/gate", "29");
    await form.getByLabel("Solver").selectOption("small");
    await form.getByLabel("Against").selectOption({ label: "base" });
    await form.getByLabel("Comment").fill(HOSTILE);
    await page.keyboard.press("Enter");
    await sees(page, "#live", /[1-9]\d* of 30 cases/);
    await page.reload();
    await form.getByRole("button", { name: "Stop" }).click();
    await sees(page, "#launcher summary", "Stopped: tester run");
    await sees(page, "#all-runs tbody tr", /unfinished \d+/);
    assert.equal(await form.getByLabel("Solver").inputValue(), "small");
    assert.equal(await page.locator("#all-runs .comment input").first().inputValue(), HOSTILE);

    await stopServer();
    await sees(page, "#offline", "does not answer");
  },
);

dashboardTest("every view of an empty project says what to do", contest, async ({ page, open }) => {
  await open("runs");
  await sees(page, "h2", "No runs yet");
  await look(page, "empty");
  for (const [tab, text] of [
    ["Compare", "no runs yet"],
    ["Grid", "two runs or more"],
    ["Case", "no runs yet"],
    ["Studies", "none yet"],
  ]) {
    await page.locator("#views").getByText(tab).click();
    await sees(page, "main:not([aria-busy]) p", text);
  }
  await open("constructor");
  await sees(page, "[role=alert]", "no view called");
});
