/** Everything that reads games which are over. The tests share one database, and change nothing. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { FORMULA_NAME, fillArchive } from "./support/archive.js";
import { announcementOf, fenOf } from "./support/board.js";
import { assertAccessible, becomes, loaded, shows, useBrowser } from "./support/browser.js";
import { cable } from "./support/servers.js";

const FIRST_LOAD_BUDGET = 150_000;
const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

const open = useBrowser();
let archive;
let site;

before(async () => {
  archive = await fillArchive();
  site = archive.site;
});
after(() => archive?.workspace.close());

const listed = (page) =>
  page
    .locator(".game-list a")
    .evaluateAll((links) => links.map((link) => link.href.match(/games\/(\d+)/)[1]));
const idsOf = async (query) => (await site.get(`api/games?${query}`)).games.map(({ id }) => id);

test("a replay of 100 plies stays within its budget at first load", async (t) => {
  const line = await cable(site.url);
  const page = await open(`${line.url}games/${archive.longGame}`);
  await page.locator(".reasoning").first().waitFor();
  await page.getByRole("slider").waitFor();
  await page.waitForLoadState("networkidle");
  assert.equal(await page.locator(".turn-move").count(), 100);
  t.diagnostic(`first load: ${line.bytes} bytes on the wire, headers included`);
  assert.ok(line.bytes <= FIRST_LOAD_BUDGET, `${line.bytes} bytes`);
});

test("the keyboard scrubs, and the address links to the ply", async () => {
  const game = await site.get(`api/games/${archive.longGame}`);
  const page = await open(`${site.url}games/${game.id}`);
  await becomes(() => fenOf(page), game.fen);

  await page.keyboard.press("Home");
  await becomes(() => fenOf(page), START);
  await shows(announcementOf(page), "Start position");
  for (const key of ["Right", "Right", "Right", "Left"]) await page.keyboard.press(`Arrow${key}`);
  await page.waitForURL(/\?ply=2$/);
  assert.match(await announcementOf(page).textContent(), /^Black: /);
  const fen = await fenOf(page);
  assert.match(fen, / w .* 2$/);

  const linked = await open(page.url());
  await becomes(() => fenOf(linked), fen);
  const { events } = await site.get(`api/games/${game.id}/turns/2`);
  await shows(linked.locator(".reasoning"), ...events.flatMap(({ reasoning }) => reasoning ?? []));

  await linked.keyboard.press("f");
  await linked.locator(".orientation-black").waitFor();
  await linked.keyboard.press("End");
  await becomes(() => fenOf(linked), game.fen);
  await linked.waitForURL(/\d$/);
});

test("a blunder is marked, with the better move", async () => {
  const { analysis } = await site.get(`api/games/${archive.longGame}`);
  const at = analysis.moves.findIndex(({ judgement }) => judgement === "blunder");
  const page = await open(`${site.url}games/${archive.longGame}?ply=${at + 1}`);
  await shows(page.locator(".glyph"), "??");
  await shows(page.locator(".remark"), `Blunder. ${analysis.moves[at].best_move} was best.`);
  await page.locator('.cg-shapes line[marker-end*="-g"]').waitFor({ state: "attached" });
});

test("a prompt's picture, an engine's log and the PGN are a click away", async () => {
  const page = await open(`${site.url}games/${archive.pictureGame}?ply=1`);
  await page.getByText("The picture it saw").click();
  await becomes(
    () => page.getByAltText("as the model saw it").evaluate((img) => img.naturalWidth),
    512,
  );
  await page.keyboard.press("ArrowRight");
  await page.getByText("UCI log").click();
  await page.getByText("bestmove").waitFor();
  assert.match(await download(page, page.getByLabel("Download the PGN")), /^\[Event /);
});

test("filters live in the address, and pages follow one another", async () => {
  const page = await open(`${site.url}games?limit=3`);
  const all = await idsOf("");
  await becomes(() => listed(page), all.slice(0, 3));
  await page.getByRole("link", { name: "Older games" }).click();
  await becomes(() => listed(page), all.slice(3, 6));

  await page.getByLabel("Player").fill("dear");
  await page.waitForURL(/\?limit=3&player=dear$/);
  await becomes(() => listed(page), await idsOf("player=dear&limit=3"));
  await page.goBack();
  await becomes(() => listed(page), all.slice(3, 6));
  await becomes(() => page.getByLabel("Player").inputValue(), "");

  await page.getByLabel("Ending").selectOption("move_limit");
  await page.reload();
  await becomes(() => listed(page), await idsOf("ending=move_limit&limit=3"));
  await becomes(() => page.getByLabel("Ending").inputValue(), "move_limit");

  await page.goto(`${site.url}games?limit=0`);
  await shows(page.getByRole("alert"), "Limit is 0; give one from 1 to 500.");
});

test("the leaderboard sorts, and its numbers lead to their games", async () => {
  const { rows } = (await site.get("api/leaderboard?board=board")).boards[0];
  const page = await open(`${site.url}leaderboard`);
  await shows(page.locator("tbody tr:not(.landmark) td:first-child"), "1", "2");
  await page.getByRole("button", { name: "Cost", exact: true }).click();
  const dearest = page.locator("tbody tr").first();
  await dearest.getByText("scripted-dear").waitFor();
  assert.equal(await page.locator(".plot circle").count(), 2);

  const row = rows.find(({ name }) => name.includes("dear"));
  for (const [outcome, games] of Object.entries({ won: row.wins, lost: row.losses })) {
    await page
      .locator("tr", { hasText: row.name })
      .locator(`a[href*="outcome=${outcome}"]`)
      .click();
    await page.getByText(`Outcome: ${outcome}`).waitFor();
    await loaded(page);
    assert.equal((await listed(page)).length, games);
    await page.goBack();
  }
});

test("a cell of a crosstable leads to that pair's games", async () => {
  const { tournament } = await site.get(`api/runs/${archive.tournament}`);
  const [first, second] = tournament.standings.map(({ name }) => name);
  const page = await open(`${site.url}runs/${archive.tournament}`);
  await page.locator(".meeting").first().click();
  await becomes(
    async () => (await page.locator(".game-list .seat-name").allTextContents()).sort(),
    [first, first, second, second].sort(),
  );
});

test("the CSV hands a spreadsheet no formula", async () => {
  const page = await open(`${site.url}leaderboard?board=imported`);
  const csv = await download(page, page.getByRole("button", { name: "CSV" }));
  assert.match(csv, /^rank,name,/);
  assert.ok(csv.includes(`,"'${FORMULA_NAME}",`), csv);
});

test("the theme follows the system until it is switched", async () => {
  const page = await open(`${site.url}runs`, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.getByLabel("Switch between light and dark").click();
  const light = await background();
  assert.notEqual(light, dark);
  await page.reload();
  assert.equal(await background(), light);
});

test("no page has a serious axe finding, or overflows a phone", async () => {
  const { rows } = (await site.get("api/leaderboard?board=board")).boards[0];
  const { contestant } = rows.find(({ scripted }) => scripted);
  const pages = {
    "": "Top of the table",
    "games?limit=8": "Older games",
    [`games/${archive.pictureGame}?ply=5`]: "Invalid move.",
    leaderboard: "Rating against cost",
    [`player?${new URLSearchParams({ contestant })}`]: "Head to head",
    runs: "Tournaments",
    [`runs/${archive.ratingRun}`]: "Over all of a player’s games",
    [`runs/${archive.tournament}`]: "Crosstable",
    models: "acme/thinker",
    methodology: "The exact prompts",
    play: "Sign in first",
    "games/999999": "There is no game 999999.",
    nowhere: "Nothing stands on this square",
  };
  const page = await open(site.url);
  for (const [path, text] of Object.entries(pages)) {
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.goto(site.url + path);
    await page.locator("main").getByText(text).first().waitFor();
    await loaded(page);
    await assertAccessible(page);
    await page.setViewportSize({ width: 390, height: 844 });
    await becomes(
      () => page.evaluate(() => [location.pathname, document.documentElement.scrollWidth]),
      [new URL(page.url()).pathname, 390],
    );
  }
});

test("a long name pushes no figure of the leaderboard out of sight", async () => {
  const page = await open(`${site.url}leaderboard?board=board`);
  await page.setViewportSize({ width: 1280, height: 900 });
  const name = page.locator("td.name a").first();
  await name.evaluate((link) => link.replaceChildren("long-".repeat(20)));
  const hidden = (frame) => frame.scrollWidth - frame.clientWidth;
  assert.equal(await page.locator(".table-frame").first().evaluate(hidden), 0);
});

test("an exported copy works under a path prefix", async () => {
  const url = await archive.workspace.exportTo("some/prefix/");
  const page = await open(url);
  await page.getByText("The latest game").waitFor();
  assert.equal(await page.getByRole("link", { name: /^(Play|Sign in)/ }).count(), 0);

  await page.getByRole("link", { name: "Leaderboard", exact: true }).click();
  await page.getByRole("table").getByRole("link", { name: "scripted-dear" }).click();
  await page.reload();
  await page.getByText("Head to head").waitFor();

  // The copy filters in the browser, and must agree with the server.
  const tallies = await page
    .locator('td a[href*="games"]')
    .evaluateAll((links) => links.map(({ search }) => search.slice(1)));
  for (const query of [...tallies.slice(0, 4), "player=CHEAP&limit=2&before=9", "board=imported"]) {
    await page.goto(`${url}games/?${query}`);
    await loaded(page);
    assert.deepEqual(await listed(page), await idsOf(query), query);
  }

  await page.goto(`${url}games/${archive.pictureGame}/?ply=1`);
  await page.locator(".reasoning").waitFor();
  assert.match(await download(page, page.getByLabel("Download the PGN")), /^\[Event /);
  await page.getByRole("button", { name: "Raw call" }).click();
  await page.getByText("export it with --calls").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Runs" }).click();
  await page.waitForURL(`${url}runs/`);
  await page.getByRole("link", { name: "cup" }).click();
  await page.getByText("Crosstable").waitFor();
});

async function download(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await file.path(), "utf8");
}
