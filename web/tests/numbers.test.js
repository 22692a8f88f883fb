/** Every number opens exactly the games behind it, and equals the command line's. */

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fenOf } from "./support/board.js";
import { assertAccessible, becomes, loaded, shows, useBrowser } from "./support/browser.js";
import { fillMixed, MARKUP_NAME, MINI, MODEL, pgnOf, REVISIONS } from "./support/mixed.js";
import { Workspace } from "./support/plyground.js";

/** The columns and figures whose number is a count of games. */
const COUNTS = /^(Games|Won|Drawn|Lost|Unscored)$/;

const PHONE = { width: 390, height: 844 };

const open = useBrowser();
let workspace;
let site;
let boards;
let runs;

before(async () => {
  workspace = await fillMixed();
  site = await workspace.serve("--no-worker");
  [{ boards }, { runs }] = [await site.get("api/leaderboard"), await site.get("api/runs")];
});
after(() => workspace?.close());

async function printed(command) {
  const { child, done } = workspace.start(command);
  const chunks = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  await done;
  return Buffer.concat(chunks).toString();
}

/** The first table that a command prints, as an object for each row. */
async function printedTable(command) {
  const blocks = (await printed(command)).split("\n\n");
  const lines = blocks
    .find((block) => /^(#|Opponent) /.test(block))
    .trim()
    .split("\n");
  const [titles, ...rows] = lines.map((line) => line.trim().split(/ {2,}/));
  return rows.map((cells) => Object.fromEntries(cells.map((cell, at) => [titles[at], cell])));
}

const shownTable = (page, name) =>
  page.getByRole("region", { name, exact: true }).evaluate((frame) => {
    const titles = [...frame.querySelectorAll("th")].map((th) => th.textContent);
    const entry = (td, at) => [titles[at], td.textContent.replace("−", "-")];
    return [...frame.querySelectorAll("tbody tr")].map((tr) =>
      Object.fromEntries([...tr.cells].map(entry)),
    );
  });

async function saved(page, name) {
  const clicked = page.getByRole("button", { name }).click();
  const [file] = await Promise.all([page.waitForEvent("download"), clicked]);
  return readFile(await file.path(), "utf8");
}

const playerPath = (board, { contestant }) =>
  `player/?${new URLSearchParams({ board, contestant })}`;
const rowsOf = (name) => boards.find((board) => board.name === name).rows;

/** Changes the page without loading the site again, and waits until `part` has been replaced. */
const go = (page, href, part) =>
  page.evaluate(
    async ([href, part]) => {
      const old = document.querySelector(part);
      history.replaceState(null, "", href);
      dispatchEvent(new PopStateEvent("popstate"));
      while (old.isConnected || document.querySelector(".skeleton"))
        await new Promise((resolve) => setTimeout(resolve, 5));
    },
    [href, part],
  );

async function visit(page, href) {
  for (const step of ["nowhere", href]) await go(page, step, "main > *");
}

/** Each link to a list of games, with what the page says around it. */
const linksOn = (page) =>
  page.locator("main a").evaluateAll((links) =>
    links
      .filter((link) => /\/games\/?$/.test(link.pathname))
      .map((link) => {
        const [cell, figure] = [link.closest("td"), link.closest(".figures > div")];
        const titles = [
          ...(cell?.closest("table").querySelectorAll("th") ??
            figure?.parentNode.querySelectorAll("dt") ??
            []),
        ];
        const values = [
          ...(cell?.parentNode.cells ?? figure?.parentNode.querySelectorAll(".figure") ?? []),
        ];
        const title = cell ? titles[cell.cellIndex] : figure?.querySelector("dt");
        return {
          query: link.search.slice(1),
          text: link.textContent.trim(),
          title: title?.textContent,
          games: values[titles.findIndex((each) => each.textContent === "Games")]?.textContent,
        };
      }),
  );

/** What a reader takes a link to promise: so many games, and perhaps so many points in them. */
function promiseOf({ text, title, games }) {
  const number = (written) => Number(written.replaceAll(",", "").replace("½", ".5"));
  if (/^(Player|Model|Name)$/.test(title) || !/\d|^–$|½/.test(text)) return {};
  const [, part, all] = text.match(/^([\d,½]+) \/ ([\d,]+)$/) ?? [];
  if (all)
    return /^Games/.test(title)
      ? { count: number(part) }
      : { count: number(all), points: number(part) };
  const [, tally] = text.match(/^([\d,]+) (won|drawn|lost|unscored)$/) ?? [];
  return { count: number(tally ?? (COUNTS.test(title) ? text : games)) };
}

const listed = (page) =>
  page
    .locator(".game-list a")
    .evaluateAll((links) => links.map((link) => link.href.match(/games\/(\d+)/)[1]));

/** Follows every link to games on every page of numbers. Says how many there were. */
async function followEveryLink(url, isCopy) {
  const paths = [
    "",
    "runs/",
    "models/",
    ...runs.map(({ id }) => `runs/${id}/`),
    ...boards.flatMap(({ name, rows }) => [
      `leaderboard/?board=${name}&rungs=listed`,
      ...rows.map((row) => playerPath(name, row)),
    ]),
  ];
  const page = await open(`${url}runs/`, { viewport: { width: 400, height: 100 } });
  await loaded(page);
  const links = [];
  for (const path of paths) {
    await visit(page, url + path);
    links.push(...(await linksOn(page)).map((link) => ({ ...link, path })));
  }

  const [lists, kinds] = [new Map(), new Set()];
  await visit(page, `${url}games/`);
  for (const query of new Set(links.map((link) => link.query))) {
    const { games } = await site.get(`api/games?${query}&limit=500`);
    lists.set(query, games);
    // A served page hands its query to the server, so one of each kind is enough. A copy filters.
    const kind = query.replace(/\b(contestant|opponent|run|board)=[^&]*/g, "$1");
    if (!isCopy && kinds.has(kind)) continue;
    kinds.add(kind);
    await go(page, `${url}games/?${query}&limit=500`, "main :is(.game-list, .empty)");
    const expected = games.filter(({ ending }) => !isCopy || ending).map(({ id }) => id);
    assert.deepEqual(await listed(page), expected, query);
  }

  const wrong = links.filter((link) => {
    const { count, points } = promiseOf(link);
    const games = lists.get(link.query);
    const own = new URLSearchParams(link.query).get("contestant");
    const pointsIn = ({ result, contestants }) =>
      result === "1/2-1/2"
        ? 0.5
        : Number(contestants[result === "1-0" ? "white" : "black"] === own);
    const scored = games.reduce((sum, game) => sum + pointsIn(game), 0);
    return (count ?? games.length) !== games.length || (points ?? scored) !== scored;
  });
  assert.deepEqual(wrong, []);
  return `${links.length} links on ${paths.length} pages, to ${lists.size} lists`;
}

test("the database has each kind of game that could be miscounted", () => {
  const names = boards.map(({ name }) => name);
  for (const name of ["board", "board-scripted", "board-cmd", "engines", "imported"])
    assert.ok(names.includes(name), `${name} is not among ${names}`);
  assert.ok(rowsOf("board").some(({ unscored }) => unscored > 0));
  assert.ok(rowsOf("board").some(({ low }) => low === null));
});

test("every link of the served site opens the games that it counts", async (t) => {
  t.diagnostic(await followEveryLink(site.url, false));
});

test("so does every link of an exported copy, and a narrower export leaves nothing behind", async (t) => {
  const url = await workspace.exportTo("copy/");
  t.diagnostic(await followEveryLink(url, true));

  const page = await open(url);
  await loaded(page);
  for (const query of [
    "player=+zoË+",
    "puzzles=false&outcome=unscored",
    "board=board&outcome=won",
  ]) {
    await visit(page, `${url}games/?${query}`);
    const { games } = await site.get(`api/games?${query}`);
    assert.deepEqual(
      await listed(page),
      games.map(({ id }) => id),
      query,
    );
  }

  const copy = join(workspace.folder, "copy");
  const files = ["games/1/index.html", "api/games/1.json", "api/games/1/turns.json"];
  const present = () => files.filter((file) => existsSync(join(copy, file)));
  const read = (...path) => JSON.parse(readFileSync(join(copy, "api", ...path), "utf8"));
  const gamesOfExamples = () =>
    readdirSync(join(copy, "api/player"))
      .map((name) => read("player", name).profile)
      .flatMap((profile) => [...profile.worst_moves, ...profile.invalid_examples])
      .map(({ game }) => game);
  assert.deepEqual(present(), files);
  const before = gamesOfExamples();
  await workspace.run("export --format site --run 4 --output", copy);
  assert.deepEqual(present(), []);
  const isLeftOut = (game) => !read("games.json").games.some(({ id }) => id === game);
  assert.deepEqual([before.some(isLeftOut), gamesOfExamples().some(isLeftOut)], [true, false]);
});

test("a model's link opens its own games, and no namesake's", async () => {
  const page = await open(`${site.url}models`);
  await page.getByRole("link", { name: MODEL, exact: true }).click();
  await page.getByText(`Model: ${MODEL}`).waitFor();
  const { games } = await site.get("api/games?limit=500");
  const hasIt = ({ contestants }) =>
    Object.values(contestants).some((key) => key.startsWith(`${MODEL},`));
  await becomes(
    () => listed(page),
    games.filter(hasIt).map(({ id }) => id),
  );
});

test("each leaderboard, with its rungs and without, is the command line's, and so are its files", async () => {
  const page = await open(site.url);
  await loaded(page);
  for (const { name } of boards) {
    for (const [flag, query] of [
      [" --no-rungs", ""],
      ["", "&rungs=listed"],
    ]) {
      const rows = await printedTable(`leaderboard --no-tui --board ${name}${flag}`);
      await visit(page, `${site.url}leaderboard?board=${name}${query}`);
      const shown = await shownTable(page, "Ratings");
      const rating = (row) =>
        `${row.Elo} ${row["95%"]}`.replace(/\?(.*)/, "$1?").replace(/ (\??)$/, "$1");
      assert.deepEqual(
        shown.map((row) => [row["#"], rating(row), row.Games, row.Won, row.Drawn, row.Lost]),
        rows.map((row) => [row["#"], row["Elo (95%)"], row.Games, row.W, row.D, row.L]),
      );
      if (name !== "board-scripted") continue;
      const ranks = rows.map((row) => row["#"]);
      assert.deepEqual((await saved(page, "CSV")).match(/^\d+/gm), ranks);
      const [board] = JSON.parse(await saved(page, "JSON")).boards;
      assert.deepEqual(
        board.rows.map(({ rank }) => String(rank)),
        ranks,
      );
    }
  }
});

test("a leaderboard says what was shown, lists rungs on request, and plots a bound as one", async () => {
  const page = await open(`${site.url}leaderboard`);
  await page.getByRole("heading", { name: "Diagram and legal moves", exact: true }).waitFor();
  await page.getByText("Run 7").waitFor();
  assert.equal(await page.locator(".landmark").count(), 0);
  await becomes(() => page.locator(".plot a text", { hasText: ", below" }).count(), 1);
  assert.equal(await page.locator(".plot circle").count(), 0);
  await page.getByLabel("List the rungs").check();
  await page.locator(".landmark").first().waitFor();

  await page.getByRole("link", { name: "· programs" }).click();
  await page.getByText("might consult a chess engine").waitFor();
});

test("the lobby calls its leaderboard by what was shown", async () => {
  const page = await open(site.url);
  await page.getByRole("link", { name: "Diagram and legal moves", exact: true }).waitFor();
});

test("at any width a leaderboard needs no scrolling, and its chart holds its labels", async () => {
  for (const width of [1440, 1200, 900, PHONE.width]) {
    const page = await open(site.url, { viewport: { width, height: 900 } });
    await loaded(page);
    for (const board of ["board", "board-scripted"]) {
      await visit(page, `${site.url}leaderboard?board=${board}&rungs=listed`);
      const table = page.getByRole("region", { name: "Ratings", exact: true });
      assert.equal(await table.evaluate((frame) => frame.scrollWidth - frame.clientWidth), 0);
      const cut = await page.locator(".plot > svg").evaluate((svg) =>
        [...svg.querySelectorAll("text")]
          .filter((text) => {
            const { x, width } = text.getBBox();
            return x < 0 || x + width > svg.clientWidth;
          })
          .map((text) => text.textContent),
      );
      assert.deepEqual(cut, []);
    }
  }
});

test("the admins' bars cut no model's name on a phone", async () => {
  const page = await open(site.signInUrl, { viewport: PHONE });
  await page.goto(`${site.url}admin`);
  const name = page.locator(".bars").getByText(MINI);
  assert.ok(await name.evaluate((span) => span.scrollWidth <= span.clientWidth));
});

test("an eval and a tournament have the command line's columns", async () => {
  const page = await open(`${site.url}runs/8`);
  const rows = await printedTable("resume 8");
  const titles = ["Opponent", "Won", "Drawn", "Lost", "Score ± SE", "Moves", "Invalid", "Tokens"];
  const picked = (row) => titles.map((title) => row[title]);
  assert.deepEqual((await shownTable(page, "Results by opponent")).map(picked), rows.map(picked));

  const { id } = runs.find(({ name }) => name === "cup");
  await page.goto(`${site.url}runs/${id}`);
  const shown = await shownTable(page, "Standings");
  assert.deepEqual(
    shown.map((row) => [row["#"], row.Games, row.Byes, row.Buchholz, row["S–B"]]),
    (await printedTable("tournament standings cup")).map((row) => [
      row["#"],
      row.Games,
      row.Byes,
      row.Buchholz,
      row.SB,
    ]),
  );
  const { provisional } = (await site.get(`api/runs/${id}`)).tournament;
  assert.deepEqual(
    shown.map((row) => row.Elo.endsWith("?")),
    provisional,
  );
});

test("the runs name their players, a failure and a pause's reason", async () => {
  const page = await open(`${site.url}runs`);
  const lineOf = ({ id }) => page.locator("tr", { has: page.locator(`a[href$="runs/${id}"]`) });
  await lineOf({ id: 5 }).getByText(MINI.split("/").at(-1)).waitFor();
  await lineOf(runs.find(({ name }) => name === "cup"))
    .getByText("bot:random")
    .waitFor();
  await lineOf(runs.find(({ command }) => command === "generate"))
    .getByText("Failed")
    .waitFor();
  const paused = runs.find(({ status }) => status === "paused");
  await lineOf(paused).getByText(paused.pause).waitFor();
  await page.goto(`${site.url}runs/${paused.id}`);
  await page.getByText(`Paused: ${paused.pause}`).waitFor();

  await page.goto(`${site.url}runs/${runs.find(({ command }) => command === "compete").id}`);
  assert.equal((await shownTable(page, "Results by opponent")).length, 2);
});

test("a run and its games tell revisions apart, also on a phone", async () => {
  const page = await open(site.url, { viewport: PHONE });
  for (const [at, revision] of REVISIONS.entries()) {
    const name = `scripted,revision=${revision}`;
    await page.goto(`${site.url}runs/${at + 1}`);
    await page.getByText(`${name} on the ladder`).waitFor();
    assert.equal((await shownTable(page, "Results by opponent"))[0].Player, name);
    await page.getByRole("link", { name: "Its games" }).click();
    const mark = page.locator(".game-list").getByText(revision, { exact: true });
    assert.ok(await mark.evaluate((span) => span.scrollWidth <= span.clientWidth));
    await mark.click();
    await page.locator(".seat-bar").getByTitle(name).waitFor();
  }
});

test("slow typing loses no letter and takes one step of the history", async () => {
  const page = await open(`${site.url}games`);
  const steps = () => page.evaluate(() => history.length);
  const [field, before] = [page.getByLabel("Player"), await steps()];
  await field.pressSequentially("thinker-m ", { delay: 360 });
  assert.equal(await field.inputValue(), "thinker-m ");
  await page.waitForURL(/player=thinker-m$/);
  assert.equal(await steps(), before + 1);
  await field.fill("zoË ");
  await becomes(async () => (await listed(page)).length, 5);
  await page.goBack();
  await becomes(() => field.inputValue(), "");
});

test("Back returns to the place in a list, and to a table's order", async () => {
  const page = await open(`${site.url}games`, { viewport: { width: 900, height: 500 } });
  const link = page.locator(".game-list a").nth(18);
  await link.scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  assert.ok(top > 500);
  await link.click();
  await page.locator(".board").waitFor();
  await page.goBack();
  await becomes(() => page.evaluate(() => scrollY), top);

  await page.goto(`${site.url}leaderboard`);
  await page.getByRole("button", { name: "Games" }).click();
  await page.locator("td.name a").first().click();
  await page.getByText("Head to head").waitFor();
  await page.goBack();
  await shows(page.locator("th[aria-sort]"), "Games");
});

test("a player's page shows why it loses, on boards and in its own words", async () => {
  const path = playerPath(
    "board-scripted",
    rowsOf("board-scripted").find(({ scripted }) => scripted),
  );
  const { profile } = await site.get(`api/${path.replace("/", "")}`);
  const page = await open(site.url + path);
  const card = (name) =>
    page.locator(".card", { has: page.getByRole("heading", { name, exact: true }) });

  const worst = card("Worst moves");
  const { game, ply, fen, best_move: best } = profile.worst_moves.at(-1);
  await worst
    .getByRole("button")
    .nth(profile.worst_moves.length - 1)
    .click();
  await becomes(() => fenOf(worst), fen);
  await worst.getByText(`${best} was best`).waitFor();
  await becomes(() => worst.locator(".cg-shapes line").count(), 2);
  await worst.getByText("Conclusion").waitFor();
  assert.equal(
    await worst.getByRole("link", { name: "Open game" }).getAttribute("href"),
    `/games/${game}?ply=${ply}`,
  );

  const names = await card("Its revisions")
    .locator("a")
    .evaluateAll((links) => links.map((link) => link.getAttribute("aria-label").split(":")[0]));
  assert.deepEqual(names, REVISIONS);
  await assertAccessible(page);
  await page.setViewportSize(PHONE);
  await becomes(() => page.evaluate(() => document.documentElement.scrollWidth), 390);

  const forfeiter = playerPath(
    "board",
    rowsOf("board").find(({ contestant }) => contestant.startsWith(`${MODEL},`)),
  );
  const examples = (await site.get(`api/${forfeiter.replace("/", "")}`)).profile.invalid_examples;
  await page.goto(site.url + forfeiter);
  const invalid = card("Invalid moves");
  await invalid.getByText("A quiet move.").first().waitFor();
  const shown = await fenOf(invalid);
  assert.ok(examples.some((example) => example.fen === shown));
});

test("a chart is saved as an SVG that stands alone, in which a name is only text", async () => {
  const page = await open(`${site.url}leaderboard?board=board`);
  await page
    .locator(".plot a text")
    .first()
    .evaluate((name, markup) => name.replaceChildren(`${markup}\u0001`), MARKUP_NAME);
  const read = await page.evaluate(
    (text) => {
      const svg = new DOMParser().parseFromString(text, "image/svg+xml");
      return {
        strays: svg.querySelectorAll("parsererror, b, script, [href]").length,
        name: svg.querySelector("a text").textContent.trim(),
        isColoured: svg.querySelector(".mark").getAttribute("fill").startsWith("rgb"),
      };
    },
    await saved(page, "Save as SVG"),
  );
  assert.deepEqual(read, { strays: 0, name: MARKUP_NAME, isColoured: true });
});

test("an import of 250 players opens at once, and a profile owns up to its limit", async (t) => {
  const crowd = await Workspace.create();
  t.after(() => crowd.close());
  const games = Array.from({ length: 3_000 }, (_, at) => [
    at < 2_010 ? "Busy" : `Player ${(at * 7 + 1 + Math.floor(at / 249)) % 249}`,
    `Player ${at % 249}`,
    at % 3 ? "1-0" : "0-1",
  ]);
  await writeFile(join(crowd.folder, "crowd.pgn"), pgnOf(games));
  await crowd.run("import crowd.pgn");
  const { url, get } = await crowd.serve("--no-worker");
  const page = await open(`${url}runs`);
  const start = Date.now();
  await page.getByRole("link", { name: "Run 1" }).click();
  await becomes(() => page.locator("tbody tr").count(), 250);
  const ms = Date.now() - start;
  t.diagnostic(`the run's page: ${ms} ms`);
  assert.ok(ms < 10_000);

  const busy = (await get("api/leaderboard")).boards[0].rows.find(({ name }) => name === "Busy");
  await page.goto(url + playerPath("imported", busy));
  await page.getByText("all its 2,010 games. What follows is from the latest 2,000").waitFor();
  assert.equal(await page.locator('td a[href*="games"]').count(), 0);
});
