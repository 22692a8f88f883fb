/** Reading a long-winded model, live and afterwards. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { movesOf } from "./support/board.js";
import {
  assertAccessible,
  becomes,
  eventually,
  loaded,
  shows,
  useBrowser,
} from "./support/browser.js";
import { DIAGRAM, essay } from "./support/essay.js";
import { Workspace } from "./support/plyground.js";
import { startGame } from "./support/puppets.js";
import { cable } from "./support/servers.js";

const FIRST_LOAD_BUDGET = 150_000;
const AGAINST_A_BOT = "--white alpha --black bot:random --max-plies 6";
const LONG_NAME = "a-vendor/a-model-with-a-very-long-name-2026-05-01-preview-effort=";
const [PHONE, PHONE_ON_ITS_SIDE] = [
  { width: 390, height: 844 },
  { width: 844, height: 390 },
];

const open = useBrowser();
let workspace;
/** Its game 1 is over and analysed, and has 100 long thoughts. */
let archive;

before(async () => {
  workspace = await Workspace.create();
  const player = (effort) => `scripted,param.words=1500,name=${LONG_NAME}${effort}`;
  await workspace.run(
    `play --white ${player("high")} --black ${player("low")} --temperature 2 --protocol board --max-plies 100 --seed 1`,
  );
  await workspace.run("analyse --nodes 500");
  archive = await workspace.serve("--no-worker");
});
after(() => workspace?.close());

const stateOf = (page) => page.getByRole("status", { name: "State of the game" });
const turnOf = (page, ply) => page.locator(`.turn[data-ply="${ply}"]`);
const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

/** How much of an element is on the screen, from 0 to 1. */
const shareInView = (locator) =>
  locator.evaluate(
    (element) =>
      new Promise((resolve) => {
        new IntersectionObserver(([seen]) => resolve(seen.intersectionRatio)).observe(element);
      }),
  );
const inView = (locator) =>
  eventually(async () => assert.ok((await shareInView(locator)) > 0.98, `${locator} is cut off`));

async function scrollUp(page) {
  await page.locator(".conversation").hover();
  await page.mouse.wheel(0, -900);
  await page.getByRole("button", { name: "Follow the game" }).waitFor();
}

test("a reader keeps their place through later moves, until they follow again", async (t) => {
  const { site, model, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  await firstCall.ramble(essay("So the first."));
  await inView(page.getByText("So the first."));
  await scrollUp(page);
  const line = turnOf(page, 1).getByText("Candidate 15");
  const place = await topOf(line);

  firstCall.answer("MOVE: e4");
  const second = await model.nextCall();
  second.think(essay("So the second."));
  second.answer("MOVE: e5");
  (await model.nextCall()).think(essay("So the third."));
  await page.getByText("So the third.").waitFor();
  assert.equal(await topOf(line), place);

  await page.getByRole("button", { name: "Follow the game" }).click();
  await inView(page.getByText("So the third."));
  assert.equal(await page.getByText("So the first.").count(), 0);
  assert.equal(await page.getByText("So the second.").count(), 1);
});

test("a very long thought keeps its length wherever the reader is in it", async (t) => {
  const { site, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  firstCall.think(essay("So at last.", 10_000));
  await inView(page.getByText("So at last."));
  const length = () => page.locator(".conversation").evaluate((box) => box.scrollHeight);
  const whole = await length();
  for (const number of [90, 40, 1]) {
    const line = page.getByText(`Candidate ${number}`, { exact: true });
    await line.evaluate((title) => title.scrollIntoView({ block: "center" }));
    await inView(line);
    assert.equal(await length(), whole);
  }
});

test("the lobby keeps a game that is being read, also past its end", async (t) => {
  const { site, model, firstCall } = await startGame(
    t,
    "--white alpha --black beta --max-plies 1 --games 2 --concurrency 1",
  );
  const page = await open(site.url);
  firstCall.think(essay("So the first."));
  await inView(page.getByText("So the first."));
  await scrollUp(page);
  firstCall.answer("MOVE: e4");
  (await model.nextCall()).think("Another game.");
  await page.getByText("Also live").waitFor();
  await page.clock.setFixedTime(Date.now() + 60_000);
  for (const _ of [1, 2]) await page.waitForResponse(/status=running/);
  assert.equal(await page.getByText("So the first.").count(), 1);

  await page.getByRole("button", { name: "Go to the end" }).click();
  await page.clock.setFixedTime(Date.now() + 120_000);
  await page.getByText("Another game.").waitFor();
});

test("against a bot, a conclusion stays on screen while the next thought begins", async (t) => {
  const { site, model, firstCall } = await startGame(t, AGAINST_A_BOT);
  const page = await open(`${site.url}games/1`);
  firstCall.think(essay("So I push the pawn."));
  await inView(page.getByText("So I push the pawn."));
  await page.clock.setFixedTime(Date.now());
  firstCall.answer("MOVE: e4");
  const next = await model.nextCall();
  next.think(essay("And now the knight."));
  await page.getByText("And now the knight.").waitFor();
  await inView(page.getByText("So I push the pawn."));

  await page.clock.setFixedTime(Date.now() + 60_000);
  next.think("\n\nSurely.");
  await inView(page.getByText("Surely."));
  await page.reload();
  await page.getByText("So I push the pawn.").waitFor();
});

test("Markdown is drawn, with a board in columns, and nothing is linked or fetched", async (t) => {
  const { site, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  const inert = "![a picture](picture.png) [a link](games) <img src=picture.png> <b>bold</b>";
  const longFence = `\`\`\`\n${"# not a heading\n\n".repeat(600)}\`\`\``;
  const more = [
    "12. Nf3 d5\n14. Bc4",
    "| Move | Score |\n|---|---|\n| e4 | 1 < 2 & 3 |",
    longFence,
  ];
  firstCall.think(essay([...more, ">".repeat(5_000), inert].join("\n\n"), 100));
  const thought = page.locator(".reasoning");
  await shows(thought.locator("p").last(), inert);

  await shows(thought.locator(".title"), "The position", "Conclusion");
  await shows(thought.locator("strong").first(), "Nf3");
  await shows(thought.locator("td"), "e4", "1 < 2 & 3");
  assert.equal(await thought.locator("a, img, b").count(), 0);
  const numbers = thought.locator("ol li").evaluateAll((items) => items.map(({ value }) => value));
  assert.deepEqual(await numbers, [12, 14]);

  const board = thought.locator("pre").first();
  await shows(board, DIAGRAM);
  const ends = await board.evaluate((pre) => {
    const range = document.createRange();
    range.selectNodeContents(pre);
    const lastPiece = pre.lastElementChild.getBoundingClientRect();
    return [range.getClientRects()[0].right, lastPiece.right];
  });
  assert.ok(Math.abs(ends[0] - ends[1]) < 1, `the ranks end at ${ends}`);
  await assertAccessible(page);
});

test("a thought that came bit by bit is drawn as one that came at once", async (t) => {
  const { site, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  await shows(page.locator(".turn-activity"), "thinking");
  const longFence = `\`\`\`\n${"# not a heading\n\n".repeat(1_200)}\`\`\``;
  const ending = [longFence, "and so on ".repeat(1_500), "That is all."].join("\n\n");
  const drawn = async () => {
    await page.getByText("That is all.").waitFor();
    return page.locator(".reasoning").evaluate((thought) => thought.innerHTML);
  };
  await firstCall.ramble(essay(ending), { characters: 499, restMs: 30 });
  const streamed = await drawn();
  await page.reload();
  assert.equal(await drawn(), streamed);
});

test("the replies of a turn in which the game was lost stand under the loser's name", async (t) => {
  const { site, model, firstCall } = await startGame(t);
  firstCall.answer("MOVE: e4");
  for (let tries = 0; tries < 6; tries += 1) (await model.nextCall()).answer("MOVE: Ke2");
  const page = await open(`${site.url}games/1`);
  await page.locator(".ending").waitFor();
  await shows(turnOf(page, 2).locator(".turn-heading"), "1…no movebeta6 invalid");
  await becomes(() => turnOf(page, 2).getByText("MOVE: Ke2").count(), 6);

  await turnOf(page, 2).getByRole("button", { name: "Raw calls" }).click();
  await page.getByRole("radio", { name: "3" }).check();
  await page.getByRole("heading", { name: "Call 3" }).waitFor();
});

test("a failed call and a killed process show with no reload, and by a phone's board", async (t) => {
  const { site, model, player, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`, { viewport: PHONE });
  await shows(page.locator(".turn-activity"), "thinking");
  firstCall.fail(500);
  (await model.nextCall()).think("Half a thought");
  await page.getByText("Call 1 failed").waitFor();
  await page.getByText("Half a thought").waitFor();

  player.kill("SIGKILL");
  for (const look of [() => {}, () => page.reload()]) {
    await look();
    await inView(page.getByText("Paused, because its process stopped."));
    await inView(page.locator(".board"));
    await page.getByText("Call 1 failed").waitFor();
    await shows(stateOf(page), "Paused");
    await shows(page.locator(".turn-activity"), "paused");
    assert.equal(await page.locator(".streaming").count(), 0);
  }
});

test("a raw call is at hand anywhere in a thought, and is shown, copied and saved exactly", async (t) => {
  const { site, firstCall } = await startGame(t, "--white alpha --black beta --temperature 1");
  const page = await open(`${site.url}games/1?ply=1`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  firstCall.think(essay("So the pawn."));
  firstCall.answer("MOVE: e4");
  const button = page.getByRole("button", { name: "Raw call" });
  await inView(button);
  await page.getByText("Candidate 12").scrollIntoViewIfNeeded();
  await inView(button);
  await button.click();

  const { request, response } = await site.get("api/games/1/calls/1");
  await page.getByRole("dialog").getByText('"temperature": 1.0').waitFor();
  await page.getByLabel("Copy the request").click();
  await becomes(() => page.evaluate(() => navigator.clipboard.readText()), request);
  const saved = page.waitForEvent("download");
  await page.getByLabel("Download the response").click();
  assert.equal(await readFile(await (await saved).path(), "utf8"), response);
});

/** Opens eight visible tabs of game 1, each once the one before has heard its stream. */
async function openTabs(site, firstCall, prepare = () => {}) {
  const context = (await open("about:blank")).context();
  await context.addInitScript(prepare);
  firstCall.think("One");
  const tabs = [];
  while (tabs.length < 8) {
    tabs.push(await context.newPage());
    await tabs.at(-1).goto(`${site.url}games/1`);
    await shows(tabs.at(-1).locator(".reasoning"), "One");
  }
  return tabs;
}

test("eight live tabs all load and follow, and a hidden one catches up", async (t) => {
  const { site, firstCall } = await startGame(t);
  const tabs = await openTabs(site, firstCall);
  const setHidden = (isHidden) =>
    tabs[0].evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, isHidden);

  await setHidden(true);
  firstCall.answer("MOVE: e4");
  for (const tab of tabs.slice(1)) await shows(movesOf(tab), "e4");
  await shows(movesOf(tabs[0]));
  await setHidden(false);
  await shows(movesOf(tabs[0]), "e4");
});

test("so do eight tabs on plain HTTP, where a page has no locks", async (t) => {
  const { site, firstCall } = await startGame(t);
  const tabs = await openTabs(site, firstCall, () => {
    Object.defineProperty(window, "isSecureContext", { value: false });
    delete Navigator.prototype.locks;
  });
  firstCall.answer("MOVE: e4");
  for (const tab of tabs) await shows(movesOf(tab), "e4");
});

test("a long-winded replay stays within its budget at first load", async (t) => {
  const line = await cable(archive.url);
  const page = await open(`${line.url}games/1`);
  await page.locator(".reasoning pre").waitFor();
  await page.waitForLoadState("networkidle");
  t.diagnostic(`first load: ${line.bytes} bytes for ${await movesOf(page).count()} plies`);
  assert.ok(line.bytes <= FIRST_LOAD_BUDGET, `${line.bytes} bytes`);
});

test("a link to any ply opens at the head of its thought, and has its picture", async () => {
  const { plies } = await archive.get("api/games/1");
  for (const ply of [7, plies]) {
    const page = await open(`${archive.url}games/1?ply=${ply}`);
    await inView(turnOf(page, ply).getByText("The position", { exact: true }));
    const picture = await page.locator('meta[property="og:image"]').getAttribute("content");
    assert.ok(picture.endsWith(`board.png?ply=${ply}`), picture);
  }
});

test("blunders have sizes, the worst is a click away, and the moves stay listed", async () => {
  const { analysis, plies } = await archive.get("api/games/1");
  const losses = analysis.moves.map(({ loss, judgement }) => (judgement ? loss : 0));
  const worst = Math.max(...losses);
  const page = await open(`${archive.url}games/1`);
  await page.getByRole("button", { name: /^Worst/ }).click();
  await page.waitForURL(`**?ply=${losses.indexOf(worst) + 1}`);
  await inView(page.getByText(`Winning chance −${Math.round(worst)}%`));

  const lengths = await page
    .locator(".drop")
    .evaluateAll((drops) => drops.map((drop) => drop.getTotalLength()));
  assert.ok(lengths[0] > lengths.at(-1), `${lengths}`);
  assert.equal(await page.locator(".score-sheet button").count(), plies);
  await assertAccessible(page);
});

test("a phone shows the board, the thought and the analysis together, either way up", async () => {
  for (const viewport of [PHONE, { width: 360, height: 660 }, PHONE_ON_ITS_SIDE]) {
    const page = await open(`${archive.url}games/1?ply=7`, { viewport });
    await loaded(page);
    for (const part of [".board", ".evaluation-graph", ".conversation", ".toolbar"])
      await inView(page.locator(part));
    await inView(page.getByRole("link", { name: "Methodology" }));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
  }
});

test("a tablet has the summary, the analysis and the moves side by side", async () => {
  const page = await open(`${archive.url}games/1`, { viewport: { width: 900, height: 900 } });
  await loaded(page);
  const cards = page.locator(".game-about > .card");
  assert.equal(await topOf(cards.last()), await topOf(cards.first()));
});

test("long names are not cut where they differ", async () => {
  const page = await open(`${archive.url}games/1`, { viewport: PHONE });
  for (const place of [".seat-bar", ".review .seat-name", ".turn:not(.open) .turn-player"]) {
    for (const mark of ["effort=high", "effort=low"]) {
      const shown = page.locator(place).getByText(mark, { exact: true }).first();
      assert.ok(await shown.evaluate((span) => span.scrollWidth <= span.clientWidth), place);
    }
  }
});
