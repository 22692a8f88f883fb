import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { announcementOf, click, drag, movesOf, tap } from "./support/board.js";
import { assertAccessible, becomes, loaded, shows, useBrowser } from "./support/browser.js";
import { button, enter, resultOf, signInService, startGame } from "./support/members.js";
import { Workspace } from "./support/plyground.js";
import { puppetModel } from "./support/servers.js";

/** After a7, Black's only move is Kg8, and then a8=Q mates. */
const MATE_BY_PROMOTION = "7k/8/P5K1/8/8/8/8/8 w - - 0 1";
const NEARLY_FIFTY_MOVES = "7k/8/8/8/8/8/8/KR6 w - - 98 80";

const open = useBrowser();
let provider;
let workspace;
let model;
let site;

before(async () => {
  provider = await signInService();
  model = await puppetModel();
  workspace = await Workspace.create(`
    ${provider.settings}
    site.models = ["scripted", "puppet,base_url=${model.url},protocol=board", "unpriced,base_url=${model.url}"]
    prices.puppet = { input = 0, output = 0 }
    quotas.games = 5
    moderation.blocked_words = ["casino"]
  `);
  site = await workspace.serve();
});
after(() => Promise.all([provider?.stop(), workspace?.close()]));

async function signIn(name, options, claims) {
  const page = await open(site.url, options);
  await provider.signIn(page, { sub: name, name, ...claims });
  return page;
}

test("a visitor signs in, chats, reloads, mates by promoting, and then reads the reasoning", async () => {
  const page = await signIn("Ada");
  await page.getByLabel("Start position").fill(MATE_BY_PROMOTION);
  await page.getByRole("radio", { name: "5+3" }).check();
  await assertAccessible(page);
  await startGame(page, "scripted");
  const spectator = await open(page.url());

  await enter(page, "Chat", "I'll kill your bishop");
  await spectator.getByText("I'll kill your bishop").waitFor();
  await drag(page, "a6", "a7");
  await shows(movesOf(page), "a7", "Kg8");

  await page.getByRole("link", { name: "Play", exact: true }).click();
  await page.locator(".game-list").getByText("Ada").click();
  await page.reload();
  await page.getByText("Good luck. I have been practising.").waitFor();
  assert.match(await page.getByRole("timer", { name: "Time left" }).textContent(), /^[45]:\d\d$/);
  for (const viewer of [page, spectator]) {
    await viewer.getByText("the reasoning is sealed").waitFor();
    await shows(movesOf(viewer), "a7", "Kg8");
    assert.equal(await viewer.locator(".reasoning").count(), 0);
  }
  assert.equal(await button(spectator, "Resign").count(), 0);

  await click(page, "a7");
  await becomes(() => page.locator("square.move-dest:visible").count(), 1);
  await click(page, "a8");
  await button(page, "Queen").waitFor();
  await assertAccessible(page);
  await button(page, "Queen").click();
  await shows(resultOf(page), "1–0 White wins by checkmate");
  await shows(announcementOf(page), "White: a8 promotes to queen, checkmate");

  for (const viewer of [page, spectator]) {
    await viewer.locator(".turn-heading", { hasText: "Kg8" }).click();
    await viewer.getByText("I have 1 pieces against 2.").waitFor();
  }
  await page.getByText("Your moves, reviewed").waitFor();
});

test("moves are made by keyboard, by premove and by typing, and a game can be resigned", async () => {
  const page = await signIn("Bea");
  assert.ok(await page.getByRole("radio", { name: "unpriced" }).isDisabled());
  await page.getByLabel("Search models").fill("pup");
  await startGame(page, "puppet");

  await page.getByRole("application").focus();
  for (const key of ["Enter", "ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  await shows(page.getByRole("status", { name: "Square" }), "e4, empty");
  await page.keyboard.press("Enter");
  const call = await model.nextCall();

  await drag(page, "g1", "f3");
  await page.locator("square.current-premove").first().waitFor();
  call.answer("MOVE: e5");
  (await model.nextCall()).answer("MOVE: Nc6");
  await shows(movesOf(page), "e4", "e5", "Nf3", "Nc6");

  await enter(page, "Type a move", "Ke3");
  await page.getByRole("alert").getByText("Ke3 is not legal").waitFor();
  await enter(page, "Type a move", "bb5");
  (await model.nextCall()).answer("MOVE: a6");
  await shows(announcementOf(page), "Black: a6");
  await shows(page.getByRole("alert"));

  assert.equal(await button(page, "Offer a draw").count(), 0, "only tools can accept one");
  await button(page, "Resign").click();
  await button(page.getByRole("dialog"), "Resign").click();
  await shows(resultOf(page), "0–1 Black wins by resignation");
  await page.getByRole("link", { name: "Play again" }).click();
  assert.ok(await page.getByRole("radio", { name: "puppet" }).isChecked());
});

test("on a phone a move is two taps, and a deleted account leaves its game without a name", async () => {
  const page = await signIn("Cleo", { viewport: { width: 390, height: 844 }, hasTouch: true });
  await startGame(page, "Ladder bot");
  const game = page.url();
  await tap(page, "d2");
  await tap(page, "d4");
  await becomes(() => movesOf(page).count(), 2);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  const { y, height } = await page.getByLabel("Type a move").boundingBox();
  assert.ok(y + height < 844, "the move field is in view with the board");
  assert.equal(await page.locator(".seal").count(), 0);
  assert.equal(await button(page, "Offer a draw").count(), 0);

  await page.getByRole("banner").getByRole("link", { name: "Cleo" }).click();
  await shows(page.locator(".figures > div").first(), "Games today1of 5, until midnight UTC");
  await assertAccessible(page);
  await button(page, "Delete my account").click();
  await button(page.getByRole("dialog"), "Delete my account").click();
  await page.getByRole("link", { name: "Sign in" }).waitFor();
  await page.goto(game);
  await shows(page.locator(".seat-bar .seat-name").last(), "Anonymous");
});

test("an admin halts all calls and lifts that, reviews a message and bans its sender", async () => {
  const player = await signIn("Dov");
  await startGame(player, "scripted");
  await enter(player, "Chat", "visit my casino");
  await player.getByText("did not pass moderation").waitFor();

  const admin = await open(site.signInUrl);
  await admin.getByRole("link", { name: "Admin" }).click();
  await button(admin, "Halt all calls").click();
  await admin.getByText("No model is being called").waitFor();
  await enter(player, "Type a move", "e4");
  await player.getByText("Paused, because all calls to models are halted.").waitFor();
  await admin.reload();
  await admin.getByRole("link", { name: "Dov v scripted" }).waitFor();
  await assertAccessible(admin);

  await button(admin, "Lift the halt").click();
  await becomes(() => movesOf(player).count(), 2);

  await admin.getByText("visit my casino").waitFor();
  await button(admin, "Mark as reviewed").click();
  await admin.getByText("None awaits review.").waitFor();
  await button(admin.getByRole("row", { name: /^Dov/ }), "Ban").click();
  await button(admin, "Lift the ban").waitFor();

  await player.goto(`${site.url}play`);
  await player.getByText("This account is banned").waitFor();
  await player.goto(`${site.url}admin`);
  await player.getByText("For admins only").waitFor();
});

test("namesakes keep their games apart, a new name loses none, and an admin bans the right one", async () => {
  const as = (sub, name) =>
    signIn(name, {}, { sub, email: `${sub}@example.org`, email_verified: true });
  const [kind, rude] = [await as("kind", "Sam"), await as("rude", "Sam")];
  for (const page of [kind, rude]) await startGame(page, "scripted");
  const game = new URL(kind.url()).pathname;
  await enter(kind, "Chat", "Ich spiele weniger gut");
  await enter(kind, "Chat", "mi rey negro");
  await becomes(() => kind.locator(".bubble", { hasText: /weniger|negro/ }).count(), 2);
  for (const text of ["casino one", "casino two"]) await enter(rude, "Chat", text);

  const renamed = await as("kind", "Samira");
  const listed = () =>
    renamed.locator(".game-list a").evaluateAll((links) => links.map((link) => link.pathname));
  await becomes(listed, [game]);
  await renamed.getByRole("banner").getByRole("link", { name: "Samira" }).click();
  await renamed.getByRole("link", { name: "Your games" }).click();
  await renamed.waitForURL(/mine=true/);
  await becomes(listed, [game]);
  assert.equal((await fetch(`${site.url}api/games?mine=true`)).status, 401);

  const admin = await open(site.signInUrl);
  await admin.getByRole("link", { name: "Admin" }).click();
  const flags = admin.getByRole("region", { name: "Blocked messages" }).locator("tbody tr");
  await becomes(() => flags.filter({ hasText: "rude@example.org" }).count(), 2);
  // Slowly enough for the button to have become its opposite, or the next message's.
  await button(flags.first(), "Ban").dblclick({ delay: 300 });
  await button(flags.first(), "Mark as reviewed").dblclick({ delay: 300 });
  await admin.reload();
  await shows(flags.getByRole("button"), "Mark as reviewed", "Lift the ban");
  const { users } = await (await admin.request.get(`${site.url}api/admin`)).json();
  const isBanned = (sub) => users.find(({ email }) => email === `${sub}@example.org`).is_banned;
  assert.deepEqual([isBanned("kind"), isBanned("rude")], [false, true]);
});

async function nameGivenFor(name) {
  const page = await signIn(name);
  return (await (await page.request.get(`${site.url}api/session`)).json()).user.name;
}

test("no visitor is called Owner", async () => {
  for (const name of ["Owner", "the site-ADMIN"]) assert.equal(await nameGivenFor(name), "Player");
});

test("no visitor is called Owner by a name that is cut to that", async () => {
  assert.equal(await nameGivenFor(`Owner${" ".repeat(40)}of a shop`), "Player");
});

test("a failed sign-in ends on a page that says why", async (t) => {
  const page = await open(`${site.url}auth/callback?state=old&code=old`);
  const says = (words) => page.getByRole("alert").getByText(words).waitFor();
  await says("It took too long");
  provider.declineNext();
  await page.getByRole("main").getByRole("link", { name: "Sign in" }).click();
  await says("It was declined");
  await assertAccessible(page);

  const closed = await Workspace.create();
  t.after(() => closed.close());
  const { url } = await closed.serve("--no-worker");
  await page.goto(`${url}auth/login`);
  await says("no accounts for visitors");
  for (const link of ["auth/link?token=wrong", "auth/link"]) {
    await page.goto(url + link);
    await says("That link is wrong");
  }
  assert.equal((await fetch(`${url}auth/link?token=wrong`)).status, 401, "a program gets JSON");
  await becomes(async () => (await fetch(`${url}auth/login`)).status, 429);
  await page.goto(`${url}auth/login`);
  await says("too many attempts");
});

test("two models can be set against each other, and the owner can sign out", async () => {
  const page = await open(site.signInUrl);
  await page.getByRole("radio", { name: "Two others play" }).check();
  await page.getByLabel("Allow chat").click();
  await page.getByText("the game will be unranked").waitFor();
  await page.getByLabel("Start position").fill(NEARLY_FIFTY_MOVES);
  await page.getByRole("button", { name: "Start the game" }).click();
  await page.locator(".ending").getByText("fifty-move rule").waitFor();
  assert.equal(await page.locator(".seat-bar").getByText("stand-in").count(), 2);

  const game = page.url();
  const { run } = await site.get(`api${new URL(game).pathname}`);
  await page.goto(`${site.url}runs/${run}`);
  await page.waitForURL(game);

  await page.goto(`${site.url}account`);
  await button(page, "Sign out").click();
  await page.getByRole("link", { name: "Sign in" }).waitFor();
});

test("an empty, read-only site says what to run, and that nobody can play", async (t) => {
  const empty = await Workspace.create();
  t.after(() => empty.close());
  const page = await open((await empty.serve("--read-only")).url);
  await page.getByText("plyground play --scripted").waitFor();
  await assertAccessible(page);
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await loaded(page);
  await page.getByText("This site is read-only").waitFor();
});
