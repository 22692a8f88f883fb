import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { drag, fenOf, movesOf } from "./support/board.js";
import {
  assertAccessible,
  becomes,
  eventually,
  loaded,
  shows,
  useBrowser,
} from "./support/browser.js";
import { button, enter, resultOf, signInService, startGame } from "./support/members.js";
import { Workspace } from "./support/plyground.js";
import { brokenStream, refusal, SECRETS, troubledProvider, webPage } from "./support/provider.js";

const FAILURES = {
  rejected: refusal(400, "Bad request"),
  overflow: refusal(400, "Too long", { code: "context_length_exceeded" }),
  filtered: refusal(400, "Not allowed", { code: "content_filter" }),
  keyless: refusal(401, "Incorrect API key"),
  forbidden: refusal(403, "No access"),
  unknown: refusal(404, "No such model"),
  penniless: refusal(429, "You exceeded your current quota", { code: "insufficient_quota" }),
  limited: refusal(429, "Rate limit reached"),
  down: refusal(500, "Server error"),
  broken: brokenStream,
  portal: webPage,
};
const FREE_MODELS = ["thinker", "cooling", "fickle", "timed", ...Object.keys(FAILURES)];

const open = useBrowser();
let accounts;
let provider;
let workspace;
let site;

before(async () => {
  [accounts, provider] = await Promise.all([signInService(), troubledProvider()]);
  const specs = [...FREE_MODELS, "costly"].map(
    (name) => `${name},base_url=${provider.url},max_tokens=1000`,
  );
  workspace = await Workspace.create(`
    ${accounts.settings}
    site.models = ${JSON.stringify(specs)}
    ${FREE_MODELS.map((name) => `prices.${name} = { input = 0, output = 0 }`).join("\n")}
    prices.costly = { input = 0, output = 100 }
    budgets.day = 10
    quotas.usd = 0.35
    moderation.base_url = "${provider.url}"
  `);
  site = await workspace.serve("--no-analysis");
});
after(() => Promise.all([accounts?.stop(), workspace?.close()]));

async function signIn(name) {
  const page = await open(`${site.url}play`);
  await accounts.signIn(page, { sub: name, name });
  return page;
}

/** As the page's own scripts would. */
const post = (page, path, data) =>
  page.request.post(`${site.url}api/${path}`, {
    data,
    headers: { origin: new URL(site.url).origin },
  });

async function start(page, game) {
  const response = await post(page, "games", game);
  assert.ok(response.ok(), await response.text());
  return `games/${(await response.json()).id}`;
}

const pathOf = (page) => new URL(page.url()).pathname.slice(1);
const detailsOf = (game) => site.get(`api/${game}`);
const reaches = (game, status) => becomes(async () => (await detailsOf(game)).status, status);
const seatOf = (page) => page.getByRole("region", { name: "Your seat" });
const handedIn = (page) => page.getByRole("list", { name: "Handed in" }).getByRole("listitem");

test("a game whose model is cooling down says so, and keeps a move through a reload", async () => {
  provider.failures.set("cooling", refusal(503, "Away", { headers: { "retry-after": "600" } }));
  const owner = await open(site.signInUrl);
  const earlier = await start(owner, { white: "cooling", black: "human" });
  await reaches(earlier, "paused");

  const page = await signIn("Ada");
  await startGame(page, "cooling");
  await seatOf(page)
    .getByText(/has not begun, because .* is failing .*, and is tried again/)
    .waitFor();
  await drag(page, "e2", "e4");
  await shows(handedIn(page), "Your move, e4");
  await eventually(async () => {
    const { your_seat } = await (await page.request.get(`${site.url}api/${pathOf(page)}`)).json();
    assert.equal(your_seat.waiting_move, "e2e4");
  });
  assert.equal((await detailsOf(pathOf(page))).your_seat, null, "it is only for its holder");

  await page.reload();
  await shows(handedIn(page), "Your move, e4");
  assert.match(await fenOf(page), /4P3.* b /);
  assert.equal(await page.getByText("Your move", { exact: true }).count(), 0);
  await assertAccessible(page);

  await post(owner, `${earlier}/resign`);
  provider.failures.delete("cooling");
  await post(owner, `admin/${pathOf(page)}/resume`);
  (await provider.nextCall("cooling"))("e5");
  await shows(movesOf(page), "e4", "e5");
  await shows(seatOf(page).locator(".notice"));
});

test("what is sent while the model thinks shows at once, goes once, and is never lost", async () => {
  const page = await signIn("Bea");
  await startGame(page, "thinker");
  const game = pathOf(page);
  await enter(page, "Type a move", "e4");
  const answer = await provider.nextCall("thinker");

  await page.getByLabel("Chat", { exact: true }).fill("one");
  await button(page, "Send").dblclick();
  await shows(handedIn(page), "“one”");
  await button(page, "Offer a draw").dblclick();
  await enter(page, "Chat", "two");
  await page.getByText("You can say more after").waitFor();
  await enter(page, "Chat", "three");
  assert.equal(await page.getByLabel("Chat", { exact: true }).inputValue(), "three");
  await shows(page.getByRole("alert"));
  assert.equal((await post(page, `${game}/chat`, { text: "three" })).status(), 429);
  assert.equal((await post(page, `${game}/draw`)).status(), 409);

  await page.reload();
  await shows(handedIn(page), "“one”", "“two”", "Your offer of a draw");
  assert.ok(await button(page, "Draw offered").isDisabled());
  await enter(page, "Type a move", "Nf3");
  await shows(page.getByRole("alert"), "It is not your turn.");

  answer("e5");
  await shows(page.locator(".bubble"), "Beaone", "Beatwo");
  await page.getByText("Bea offers a draw.").waitFor();
  await shows(handedIn(page));
  await shows(page.getByRole("alert"));
  await button(page, "Move").click();
  (await provider.nextCall("thinker"))("Nc6");
  await shows(movesOf(page), "e4", "e5", "Nf3", "Nc6");
  await button(page, "Offer a draw").waitFor();
  await becomes(() => button(page, "Send").isEnabled(), true);
});

test("a move that was stored in time does not lose on time", async () => {
  const owner = await open(site.signInUrl);
  const game = await start(owner, { white: "human", black: "timed", clock: "2500+0" });
  await reaches(game, "running");
  // The table waits three seconds for the moderation of this, and meanwhile the clock runs out.
  await post(owner, `${game}/chat`, { text: "one moment" });
  await sleep(400);
  await post(owner, `${game}/moves`, { move: "e4" });
  const answer = await provider.nextCall("timed");
  const { plies, ending } = await detailsOf(game);
  assert.deepEqual({ plies, ending }, { plies: 1, ending: null });
  answer("e5");
  await post(owner, `${game}/resign`);
});

test("HTTP 400 only pauses a person's game, however often it comes", async () => {
  provider.failures.set("fickle", FAILURES.rejected);
  const page = await signIn("Cleo");
  await startGame(page, "fickle");
  await enter(page, "Type a move", "e4");
  await seatOf(page).getByText("The model is tried again by itself").waitFor();
  await page.getByText("You can chat again once the game goes on").waitFor();
  await eventually(async () => {
    const { events } = await detailsOf(pathOf(page));
    assert.ok(events.filter(({ type }) => type === "paused").length >= 3);
  });
  assert.doesNotMatch(await page.content(), SECRETS);

  provider.failures.delete("fickle");
  (await provider.nextCall("fickle"))("e5");
  await shows(movesOf(page), "e4", "e5");
  await shows(seatOf(page).locator(".notice"));
  assert.ok(await button(page, "Send").isEnabled());
});

test("a visitor is told of the money before it runs out, and in plain words when it has", async () => {
  const page = await signIn("Dov");
  await page.getByRole("radio", { name: "costly" }).check();
  await page.getByText("You have 20 games and $0.35 left").waitFor();
  await startGame(page, "costly");
  const exchange = async (move, reply, spent) => {
    await enter(page, "Type a move", move);
    (await provider.nextCall("costly"))(reply);
    await page.getByText(`The model has spent ${spent} of $0.35`).waitFor();
  };
  const warning = page.getByText("Money is running out");
  await exchange("e4", "e5", "$0.10");
  assert.equal(await warning.count(), 0);
  await exchange("Nf3", "Nc6", "$0.20");
  await warning.waitFor();
  await exchange("Bb5", "a6", "$0.30");
  await enter(page, "Type a move", "Ba4");
  await resultOf(page).getByText("the money that was set aside for this game is spent").waitFor();

  await page.getByRole("link", { name: "Play again" }).click();
  await page.getByText("You have 19 games and $0.05 left").waitFor();
  await button(page, "Start the game").click();
  await page.getByRole("alert").getByText("Too little of your").waitFor();
  await page.getByRole("radio", { name: "Ladder bot" }).check();
  await shows(page.getByRole("alert"));
});

/** A game's stream as far as its first pause or its end. */
async function streamOf(game) {
  const signal = AbortSignal.timeout(60_000);
  const { body } = await fetch(`${site.url}api/${game}/events`, { signal });
  let text = "";
  for await (const part of body.pipeThrough(new TextDecoderStream())) {
    text += part;
    if (/"type":"(paused|end)".*\n\n/.test(text)) break;
  }
  return text;
}

/** Every route on which a visitor can read what a provider said. */
async function leaks() {
  const { games } = await site.get("api/games?limit=500");
  const paths = ["games?limit=500", "runs", "tournaments", "models", "opponents", "leaderboard"]
    .map((path) => `api/${path}`)
    .concat("metrics");
  const found = [];
  for (const { id, run, white } of games.filter(({ white }) => white in FAILURES)) {
    const game = `games/${id}`;
    const { turns } = await site.get(`api/${game}/turns`);
    const calls = turns.flatMap((turn) => turn.calls).map((call) => `/calls/${call.id}`);
    const parts = ["", "/pgn", "/turns", "/turns/1", ...calls];
    paths.push(game, `api/runs/${run}`, ...parts.map((part) => `api/${game}${part}`));
    if (SECRETS.test(await streamOf(game))) found.push(`the stream of ${white}`);
  }
  assert.ok(paths.some((path) => path.includes("/calls/")));
  for (const path of paths) {
    const text = await (await fetch(site.url + path)).text();
    const at = text.search(SECRETS);
    if (at >= 0) found.push(`${path}: ${text.slice(Math.max(0, at - 120), at + 20)}`);
  }
  return found;
}

test("nothing of a provider's error reaches a visitor by any route, and admins have it", async () => {
  const owner = await open(site.signInUrl);
  const games = [];
  for (const [name, failure] of Object.entries(FAILURES)) {
    provider.failures.set(name, failure);
    games.push(await start(owner, { white: name, black: "bot:random" }));
  }
  games.push(await start(owner, { white: "rejected", black: "human" }));
  const command = `play --white keyless --black bot:random --base-url ${provider.url}`;
  await assert.rejects(workspace.run(command), SECRETS);
  await Promise.all(games.map(streamOf));
  await reaches(games[0], "abandoned");

  assert.deepEqual(await leaks(), []);
  const visitor = await open(site.url);
  for (const path of [games[0], games[3], "runs"]) {
    await visitor.goto(site.url + path);
    await loaded(visitor);
    assert.doesNotMatch(await visitor.content(), SECRETS);
  }
  await owner.goto(`${site.url}admin`);
  await owner.getByText(SECRETS).first().waitFor();

  for (const game of games) await post(owner, `admin/${game}/cancel`);
  assert.deepEqual(await leaks(), []);
});
