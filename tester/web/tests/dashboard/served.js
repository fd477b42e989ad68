// A small contest, and tests of its dashboard in Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { newPage, Project, TESTER } from "../harness.js";

/** @typedef {import("playwright-core").Page} Page */

/** The contest of `tests/serve/contest`, which minimises. */
export function contest() {
  const project = new Project();
  cpSync(new URL("../../../tests/serve/contest", import.meta.url), project.folder, {
    recursive: true,
  });
  return project;
}

/**
 * Makes a run, and returns its id.
 * @param {Project} project
 * @param {...string} flags
 * @returns {string}
 */
export function run(project, ...flags) {
  return JSON.parse(project.tester("run", "--json", ...flags)).run;
}

/**
 * Starts the tester, and stops it after the test. Its solvers wait at the project's file `.tester/gate`.
 * @param {import("node:test").TestContext} context
 * @param {Project} project
 * @param {...string} args
 */
export function start(context, project, ...args) {
  const env = { ...process.env, GATE: project.path(".tester/gate"), no_proxy: "*" };
  const child = spawn(TESTER, args, {
    cwd: project.folder,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(child, "exit");
  const stop = () => (child.kill(), ended);
  context.after(stop);
  return { output: child.stdout, stop };
}

/**
 * @typedef {object} Visit
 * @property {Page} page
 * @property {Project} project
 * @property {string} address
 * @property {(route: string) => Promise<void>} open
 * @property {() => Promise<unknown>} stopServer
 * @property {import("node:test").TestContext} context
 */

/**
 * A test that also fails on an error in a script, a request to another server, or injected markup.
 * @param {string} name
 * @param {() => Project | Promise<Project>} makeProject
 * @param {(visit: Visit) => Promise<void>} check
 * @param {{colorScheme?: "light" | "dark", width?: number}} [options]
 */
export function dashboardTest(name, makeProject, check, { colorScheme, width = 1280 } = {}) {
  test(name, async (context) => {
    const project = await makeProject();
    const server = start(context, project, "serve", "--port", "0", "--no-open");
    const [address] = await once(createInterface(server.output), "line");
    const permissions = ["clipboard-read", "clipboard-write"];
    const page = await newPage({ colorScheme, permissions, viewport: { width, height: 860 } });
    context.after(() => page.close());
    page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 120_000));
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(String(error.stack)));
    page.on("request", (request) => {
      if (!request.url().startsWith(new URL("/", address).href)) problems.push(request.url());
    });
    /** @param {string} route */
    const open = async (route) => {
      await page.goto("about:blank");
      await page.goto(`${address}#/${route}`);
      await settled(page);
    };
    try {
      await check({ page, project, address, open, stopServer: server.stop, context });
    } finally {
      assert.deepEqual(problems, []);
    }
    assert.equal(await page.evaluate(() => window.injected ?? document.images.length), 0);
  });
}

/**
 * Waits until the view that the address names is on screen.
 * @param {Page} page
 */
export function settled(page) {
  return page.locator("main:not([aria-busy]) > .view").waitFor();
}

/**
 * Waits until an element holds the text.
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} text
 */
export function sees(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor();
}

/**
 * A key of the page's address.
 * @param {Page} page
 * @param {string} key
 */
export function inAddress(page, key) {
  return page.evaluate((it) => new URLSearchParams(location.hash.split("?")[1]).get(it), key);
}

/**
 * Checks that the page fits its window. With SCREENSHOTS set to a folder, saves it there too.
 * @param {Page} page
 * @param {string} name
 */
export async function look(page, name) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`), fullPage: true });
  const overflow = () => document.documentElement.scrollWidth - window.innerWidth;
  assert.ok((await page.evaluate(overflow)) <= 0, `${name} scrolls sideways`);
}
