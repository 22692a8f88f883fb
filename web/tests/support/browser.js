import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, afterEach, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium } from "playwright-core";

const PATIENCE_MS = 30_000;
const POLL_MS = 40;
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
/** Chromium logs each request that fails, and some tests make them fail. */
const EXPECTED_NOISE = /^Failed to load resource/;

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(found, "put chromium on PATH, or set CHROMIUM");
  return found;
}

export const launch = () => chromium.launch({ executablePath: findChromium(), args: FLAGS });

/**
 * Gives a file's tests one Chromium, and returns a way to open a page as a new visitor. A test fails
 * if any of its pages throws or logs an error, as a breach of the content policy does.
 */
export function useBrowser() {
  let browser;
  const errors = [];
  before(async () => {
    browser = await launch();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    assert.deepEqual(errors.splice(0), []);
  });
  after(() => browser?.close());

  return async (url, options = {}) => {
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => {
      if (message.type() === "error" && !EXPECTED_NOISE.test(message.text()))
        errors.push(message.text());
    });
    await page.goto(url);
    return page;
  };
}

/** Tries `check` until it throws no more, and returns what it gave. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(POLL_MS);
    }
  }
}

export const becomes = (read, expected) =>
  eventually(async () => assert.deepEqual(await read(), expected));

/** Waits until the elements of a locator hold exactly these texts. */
export const shows = (locator, ...texts) => becomes(() => locator.allTextContents(), texts);

/** Until the page has a heading, and nothing on it is loading. */
export async function loaded(page) {
  await page.locator("main :is(h1, h2)").first().waitFor({ state: "attached" });
  await becomes(() => page.locator(".skeleton").count(), 0);
}

/** Fails on any serious or critical finding of axe, in the light theme or the dark. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const findings = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
        );
    });
    assert.deepEqual(findings, [], `${page.url()}, ${colorScheme}:\n${findings.join("\n")}`);
  }
}
