/** Puzzles: a run's page, their leaderboard, and an attempt wherever it shows as a game. */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fenOf } from "./support/board.js";
import { assertAccessible, becomes, loaded, shows, useBrowser } from "./support/browser.js";
import { Workspace } from "./support/plyground.js";
import { puppetModel } from "./support/servers.js";

const HEADER = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Themes";
const ROWS = [
  "a1,rnbqkb1r/ppp3n1/3p1N2/8/3QP2p/8/PPP1BP1P/R1B1K1R1 b Q - 0 16,d8f6 d4f6,800,80,hangingPiece oneMove",
  "a2,5rk1/p2rpp1p/1p4P1/8/4Q2P/3n4/R7/6K1 b - - 0 35,f7g6 e4e6 f8f7 e6d7,1600,80,fork short",
  "a3,2k3r1/1ppr4/p6p/4P3/3P1R2/P3P3/1PP4p/2K4R w - - 2 27,f4h4 g8g1 c1d2 g1h1,1200,80,fork short",
  "a4,5k2/4R3/4R1pp/5p2/4p2P/3r4/3NKPb1/8 w - - 4 38,d2b1 g2f3 e2f1 d3d1,2000,80,mate mateIn2 short",
  "a5,5r1k/p3nnpB/1p6/1Q6/8/1P3Nqr/PBP2bP1/3R1R1K w - - 0 30,g2h3 g3f3 h1h2 f3g3 h2h1 g3h3,2400,80,mate mateIn3 long",
];
/** The third with its pawn on a6 moved to a5, so that mirrored they fill more than a page. */
const SIXTH = ROWS[2].replace("a3", "a6").replace("p6p/4P3", "7p/p3P3");
const A3_POSED = "2k3r1/1ppr4/p6p/4P3/3P3R/P3P3/1PP4p/2K4R b - - 3 27";
const A3_LATER = "2k5/1ppr4/p6p/4P3/3P3R/P3P3/1PPK3p/6rR b - - 5 28";

const open = useBrowser();
let workspace;
let site;

const writeSet = ({ folder }, name, rows) =>
  writeFile(join(folder, name), [HEADER, ...rows, ""].join("\n"));

before(async () => {
  workspace = await Workspace.create();
  await writeSet(workspace, "rated.csv", ROWS);
  const guessed = [...ROWS, SIXTH].map((row) => row.replace(",80,", ",500,"));
  await writeSet(workspace, "guessed.csv", guessed);
  const puzzles = "puzzles --model scripted --model bot:600 --seed 1";
  await workspace.run(`${puzzles} --set guessed.csv --count 6 --mirror`);
  await workspace.run(`${puzzles} --set rated.csv --precision 150`);
  site = await workspace.serve("--no-worker");
});
after(() => workspace?.close());

const tableOf = (page, name) => page.getByRole("region", { name, exact: true });
const percent = (share) => `${Math.round(100 * share)}%`;
const boardsOf = (page) => page.locator(".puzzle h3");
/** Chessground's letters for the colours of the arrows: g is green, and r is red. */
const arrowsOf = (within) =>
  within
    .locator(".cg-shapes line")
    .evaluateAll((lines) =>
      lines.map((line) => line.getAttribute("marker-end").match(/-(\w+)\)/)[1]).sort(),
    );

async function assertSound(page) {
  await loaded(page);
  assert.doesNotMatch(await page.locator("main").innerText(), /\bElo\b|adjudication/i);
  await assertAccessible(page);
  await page.setViewportSize({ width: 390, height: 844 });
  await becomes(() => page.evaluate(() => document.documentElement.scrollWidth), 390);
}

test("a run gives each solver's result, in all and by group, and no crosstable", async () => {
  const { solvers } = (await site.get("api/runs/1")).puzzles;
  const page = await open(`${site.url}runs/1`);
  const results = tableOf(page, "Results");
  await shows(results.locator(".name a"), ...solvers.map(({ model }) => model));
  await shows(results.locator("strong"), ...solvers.map((one) => percent(one.solve_rate)));
  assert.equal(
    await tableOf(page, "Mirrored puzzles")
      .getByText(/ points$/)
      .count(),
    2,
  );
  await shows(
    tableOf(page, "Solve rate by difficulty").locator("td.name"),
    ...["Beginner", "Easy", "Medium", "Hard", "Expert"],
  );
  await shows(
    tableOf(page, "Solve rate by theme").locator("tr", { hasText: "Fork" }).locator("strong"),
    ...solvers.map((one) => percent(one.by_theme.find(({ name }) => name === "fork").solve_rate)),
  );
  assert.equal(await page.locator(".meeting").count(), 0);
  assert.equal(await page.getByText("puzzle", { exact: true }).count(), 0);
  await assertSound(page);

  await page.goto(`${site.url}runs/2`);
  await shows(results.locator("th:nth-child(2)"), "Puzzle rating");
  await page.getByText("the rating is the result and not the solve rate").waitFor();

  const [{ attempted, solved }] = (await site.get("api/runs/2")).puzzles.solvers;
  await page.setViewportSize({ width: 1440, height: 900 });
  await results.getByRole("link", { name: " / " }).first().click();
  await becomes(() => page.locator(".game-list li").count(), attempted);
  assert.equal(await page.locator(".game-list .good").count(), solved);
});

test("the puzzles come in pages, each mirror image after its original", async () => {
  const { games } = await site.get("api/games?run=1");
  const ids = [...new Set(games.map(({ puzzle }) => puzzle.id))];
  const names = ids.flatMap((id) => [`Puzzle ${id}`, `Puzzle ${id}, mirrored`]);
  const page = await open(`${site.url}runs/1`);
  await shows(boardsOf(page), ...names.slice(0, 10));
  assert.equal(await page.locator(".attempt").count(), 20);
  await page.getByRole("button", { name: "Earlier puzzles" }).click();
  await shows(boardsOf(page), ...names.slice(10));
  await page.getByRole("link", { name: "Open the attempt" }).first().click();
  await page.getByRole("heading", { name: "Solution" }).waitFor();
  await page.goBack();
  await shows(boardsOf(page), ...names.slice(10));

  const failed = games.filter((game) => game.call_count > 0 && game.puzzle.mark !== "solved");
  await page.getByLabel("Show").selectOption({ label: "Failed by scripted" });
  await becomes(() => page.locator(".attempt .danger").count(), Math.min(10, failed.length));
  assert.equal(await page.locator(".attempt .good").count(), 0);
});

test("a model's answers, marks and reasoning show as its run goes on", async (t) => {
  const [own, model] = [await Workspace.create(), await puppetModel()];
  t.after(() => own.close());
  await writeSet(own, "one.csv", [ROWS[2]]);
  const { url } = await own.serve("--no-worker");
  own.start(
    `puzzles --model alpha --set one.csv --count 1 --mirror --concurrency 1 --price 1,2 --base-url ${model.url}`,
  );
  const first = await model.nextCall();
  const page = await open(`${url}runs/1`);
  const turnsAsked = [];
  page.on("request", (request) => request.url().includes("/turns") && turnsAsked.push(request));
  await shows(page.locator(".attempt .tag"), "Live", "Queued");

  first.think("<b>Check</b> first.");
  first.answer("MOVE: Rg1+");
  for (const move of ["Rg2+", "Ka5"]) (await model.nextCall()).answer(`MOVE: ${move}`);
  await shows(page.locator(".attempt .tag"), "Wrong move", "Illegal move");
  await page.locator(".attempt .notice", { hasText: "Ka5" }).waitFor();

  const puzzle = page.getByRole("article", { name: "Puzzle a3", exact: true });
  await puzzle.locator(".orientation-black").waitFor();
  await shows(puzzle.locator(".solution button"), "27… Rg1+", "28. Kd2", "Rxh1");
  await shows(puzzle.locator(".attempt button"), "27… Rg1+", "28. Kd2", "Rg2+");
  await becomes(() => fenOf(puzzle), A3_POSED);
  await becomes(() => arrowsOf(puzzle), ["g"]);
  await puzzle.getByRole("button", { name: "Rg2+" }).click();
  await becomes(() => fenOf(puzzle), A3_LATER);
  await becomes(() => arrowsOf(puzzle), ["g", "r"]);

  assert.equal(turnsAsked.length, 0);
  await puzzle.getByText("Reasoning").click();
  await shows(puzzle.locator(".words p"), "<b>Check</b> first.", "MOVE: Rg1+", "MOVE: Rg2+");

  await puzzle.getByRole("link", { name: "Open the attempt" }).click();
  await shows(page.getByRole("status", { name: "Result" }), "Wrong move Rg2+, not Rxh1");
  await shows(page.locator(".puzzle-line > *"), "27… Rg1+", "28. Kd2", "Rxh1");
  await page.locator(".orientation-black").waitFor();
  await becomes(() => arrowsOf(page), ["g", "r"]);
  await assertSound(page);
});

test("with only puzzles, the lobby and the leaderboard show them, and never as games", async () => {
  const { puzzle_boards: boards } = await site.get("api/leaderboard");
  const page = await open(site.url);
  await page.getByText("The latest puzzle").waitFor();
  await page.getByText("Top at puzzles").waitFor();
  assert.equal(await page.getByText("Top of the table").count(), 0);
  for (const outcome of await page.locator(".game-outcome").allTextContents())
    assert.match(outcome, /^(Solved|Wrong move|Illegal move)$/);
  await assertSound(page);

  await page.goto(`${site.url}leaderboard`);
  await shows(page.locator("h1"), "Puzzle leaderboard");
  for (const { set, rated, rows } of boards) {
    await page.getByRole("link", { name: set }).click();
    await shows(page.locator("th:nth-child(3)"), rated ? "Puzzle rating" : "Solve rate");
    await page.getByText("the model is shown the FEN").waitFor();
    await shows(page.locator("td.name a"), ...rows.map(({ name }) => name));
  }
  await assertSound(page);
});

test("an exported copy has the puzzles, apart from its games", async () => {
  await workspace.run("rate --model scripted --max-games 1 --seed 1");
  const url = await workspace.exportTo("some/prefix/");
  const page = await open(`${url}leaderboard/`);
  await page.getByRole("columnheader", { name: "Elo" }).waitFor();
  await page.getByRole("link", { name: "Puzzles", exact: true }).click();
  await page.getByRole("link", { name: /^guessed/ }).click();
  await page.getByRole("link", { name: "Run 1" }).first().click();
  await page.getByRole("button", { name: "Earlier puzzles" }).click();
  await page.reload();
  await becomes(() => boardsOf(page).count(), 2);
  await page.getByText("Reasoning").first().click();
  await page.locator(".reasoning").first().waitFor();
  await page.getByRole("link", { name: "Open the attempt" }).first().click();
  await page.reload();
  await page.getByRole("heading", { name: "Solution" }).waitFor();
});
