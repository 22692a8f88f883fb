/** What a researcher's experiment leaves on the site: Chess960, a protocol file, tags and exclusions. */

import assert from "node:assert/strict";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fenOf, movesOf } from "./support/board.js";
import { assertAccessible, becomes, loaded, shows, useBrowser } from "./support/browser.js";
import { Workspace } from "./support/plyground.js";

const PROTOCOL = "turn = 'FEN: {{ fen }} <b>MOVE:</b>'\n";
/** Both sides castle at once: White's king stays where it is, and Black's swaps with its rook. */
const BOOK = "rbbqnkrn/pppppppp/8/8/8/8/PPPPPPPP/RBBQN1KR w Hg - 0 1 moves g1h1 f8g8\n";

const open = useBrowser();
let workspace;
let site;

before(async () => {
  workspace = await Workspace.create();
  const inFolder = (name) => join(workspace.folder, name);
  await writeFile(inFolder("mine.toml"), PROTOCOL);
  await writeFile(inFolder("book.epd"), BOOK);
  const rate = "rate --model scripted --protocol mine.toml --max-games 1";
  await workspace.run(`${rate} --variant chess960 --openings-file book.epd --seed 1`);
  await workspace.run(`${rate} --seed 1 --tag first-try`);
  await workspace.run(`${rate} --seed 2`);
  await workspace.run("runs exclude 2 --reason", "<i>wrong</i> checkpoint");
  await rm(inFolder("mine.toml"));
  site = await workspace.serve("--no-worker");
});
after(() => workspace?.close());

test("a game of Chess960 replays through its castling to the referee's last position", async () => {
  const game = await site.get("api/games/1");
  const page = await open(`${site.url}games/1`);
  await becomes(() => fenOf(page), game.fen);
  await page.getByText("Chess960", { exact: true }).waitFor();
  assert.match(await movesOf(page).first().textContent(), /O-O/);
  await page.goto(`${site.url}games/1?ply=2`);
  await becomes(() => fenOf(page), "rbbqnrkn/pppppppp/8/8/8/8/PPPPPPPP/RBBQNRK1 w - - 2 2");
});

test("a run shows its protocol and tags, and an exclusion shows with its games", async () => {
  const page = await open(`${site.url}runs/2`);
  await shows(page.locator(".verbatim"), PROTOCOL);
  await shows(page.locator(".run-tag"), "Excluded", "first-try");
  await assertAccessible(page);

  const { board } = await site.get("api/games/2");
  for (const path of ["runs/2", "games/2", `leaderboard?board=${board}`]) {
    await page.goto(site.url + path);
    await page.locator(".notice", { hasText: "<i>wrong</i> checkpoint" }).waitFor();
  }
  await page.getByText("The protocol’s file").click();
  await shows(page.locator(".verbatim"), PROTOCOL);

  await page.goto(`${site.url}games?board=${board}`);
  await loaded(page);
  await becomes(() => page.getByLabel("Leaderboard").inputValue(), board);
  await becomes(() => page.locator(".game-list small", { hasText: "Excluded" }).count(), 1);

  await page.goto(`${site.url}runs`);
  await page.getByRole("link", { name: "first-try" }).click();
  await page.getByText("Tag: first-try").waitFor();
  await becomes(() => page.locator(".game-list li").count(), 1);
});
