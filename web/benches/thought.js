/**
 * The longest frame while a thought of 60,000 tokens streams in, late in a game, and while it is
 * opened afterwards. It takes the settings of the tests.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { Chess } from "chessops/chess";
import { parseFen } from "chessops/fen";
import { makeUci } from "chessops/util";
import { launch } from "../tests/support/browser.js";
import { essay } from "../tests/support/essay.js";
import { startGame } from "../tests/support/puppets.js";

/** At four characters a token. */
const CHARACTERS = 240_000;
/** 4,000 tokens a second, which is far more than a provider sends. */
const PACE = { characters: 160, restMs: 10 };
const PLIES_BEFORE = 80;
const TRACED = ["devtools.timeline", "disabled-by-default-devtools.timeline"];
const LAST_WORDS = "That is all.";

const markdown = essay("", 60_000).slice(0, CHARACTERS);
const THOUGHTS = {
  Markdown: markdown,
  "one paragraph": markdown.replace(/[\s#`-]+/g, " ").padEnd(CHARACTERS, " and so on"),
};

/** A frame lasts from one animation frame to the next, so at 60 Hz none is under 17 ms. */
function recordFrames() {
  window.frames_ms = [];
  let last;
  requestAnimationFrame(function note(now) {
    if (last) window.frames_ms.push(now - last);
    last = now;
    requestAnimationFrame(note);
  });
}

/** The CPU time of the page's longest task. Unlike a frame, it is not stretched by a busy machine. */
function longestTaskMs(trace) {
  const events = JSON.parse(trace).traceEvents;
  const { pid, tid } = events.find(({ name }) => name === "FireAnimationFrame");
  const own = events.filter((event) => event.pid === pid && event.tid === tid && event.tdur);
  return Math.round(own.reduce((most, { tdur }) => Math.max(most, tdur), 0) / 1_000);
}

async function measure(page, name, work) {
  await browser.startTracing(page, { categories: TRACED });
  await page.evaluate(() => window.frames_ms.splice(0));
  await work();
  // A locator would search the whole page, in the frames that are measured.
  await page.waitForFunction(
    (words) =>
      document.querySelector(".open .reasoning > :last-child")?.textContent.endsWith(words),
    LAST_WORDS,
    { polling: 250 },
  );
  const frames = (await page.evaluate(() => window.frames_ms)).sort((a, b) => a - b);
  const [p99, longest] = [frames[Math.floor(0.99 * frames.length)], frames.at(-1)].map(Math.round);
  const taskMs = longestTaskMs(await browser.stopTracing());
  const slow = frames.filter((ms) => Math.round(ms) > 50).length;
  console.log(
    `${name}: ${frames.length} frames, p99 ${p99} ms, longest ${longest} ms, ${slow} over 50 ms; longest task ${taskMs} ms of CPU`,
  );
}

/** Any legal move, but a different one from ply to ply. */
async function someMove(site) {
  const { fen, plies } = await site.get("api/games/1");
  const chess = fen ? Chess.fromSetup(parseFen(fen).unwrap()).unwrap() : Chess.default();
  const moves = [...chess.allDests()].flatMap(([from, dests]) =>
    [...dests].map((to) => ({ from, to })),
  );
  const move = moves[(7 * plies + 3) % moves.length];
  const promotes = chess.board.pawn.has(move.from) && (move.to < 8 || move.to > 55);
  return `MOVE: ${makeUci(move)}${promotes ? "q" : ""}`;
}

const cleanups = [];
const browser = await launch();
try {
  const { site, model, firstCall } = await startGame(
    { after: (work) => cleanups.push(work) },
    "--white alpha --black beta",
  );
  let call = firstCall;
  const move = async () => {
    call.answer(await someMove(site));
    call = await model.nextCall();
  };
  for (let ply = 0; ply < PLIES_BEFORE; ply += 1) await move();

  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${site.url}games/1`);
  await page.locator(".reply").waitFor();
  await page.evaluate(recordFrames);
  for (const [shape, thought] of Object.entries(THOUGHTS)) {
    await sleep(1_000);
    await measure(page, `${shape}, streaming and then moving`, async () => {
      await call.ramble(`${thought}\n\n${LAST_WORDS}`, PACE);
      await move();
      await sleep(1_000);
    });
    await move();
    await sleep(1_000);
    await measure(page, `${shape}, opened again`, () => page.keyboard.press("ArrowLeft"));
    await page.keyboard.press("End");
  }
} finally {
  await browser.close();
  for (const work of cleanups) await work();
}
