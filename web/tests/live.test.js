import assert from "node:assert/strict";
import { test } from "node:test";
import { announcementOf, fenOf, movesOf } from "./support/board.js";
import { assertAccessible, becomes, eventually, shows, useBrowser } from "./support/browser.js";
import { startGame } from "./support/puppets.js";
import { cable } from "./support/servers.js";

const open = useBrowser();
const draftOf = (page) => page.locator(".streaming .reasoning");
const stateOf = (page) => page.getByRole("status", { name: "State of the game" });

test("reasoning streams word by word, to a late viewer too, and folds after the next thought", async (t) => {
  const { site, model, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  firstCall.think("The centre ");
  await shows(draftOf(page), "The centre ");
  firstCall.think("matters.");
  await shows(draftOf(page), "The centre matters.");
  await assertAccessible(page);

  const lobby = await open(site.url);
  await shows(draftOf(lobby), "The centre matters.");

  firstCall.answer("MOVE: Ke2");
  const retry = await model.nextCall();
  await page.getByText("Invalid move.", { exact: true }).waitFor();
  await page.locator(".cg-shapes line").waitFor({ state: "attached" });
  retry.answer("MOVE: Nf3");
  await shows(announcementOf(page), "White: knight f3");
  await shows(page.locator(".reasoning"), "The centre matters.");
  await page.getByText("3K tokens · $0.04 · 1 invalid move").waitFor();

  (await model.nextCall()).answer("MOVE: d5");
  await shows(movesOf(lobby), "Nf3", "d5");
  await shows(page.locator(".reasoning"));

  for (const move of ["g3", "c5"]) (await model.nextCall()).answer(`MOVE: ${move}`);
  await shows(page.getByRole("status", { name: "Result" }), "½–½ Drawn by the move limit");
  await shows(stateOf(page), "Finished");
});

test("a dropped stream resumes with no gap and no repeat", async (t) => {
  const { site, model, firstCall } = await startGame(t);
  const line = await cable(site.url);
  const page = await open(`${line.url}games/1`);
  firstCall.think("one ");
  await shows(draftOf(page), "one ");

  line.cut();
  await shows(stateOf(page), "Reconnecting");
  firstCall.think("two ");
  await eventually(() => assert.ok(line.refusals > 0));
  line.mend();
  await shows(draftOf(page), "one two ");
  firstCall.think("three");
  await shows(draftOf(page), "one two three");
  firstCall.answer("MOVE: e4");
  await shows(movesOf(page), "e4");

  line.cut();
  (await model.nextCall()).answer("MOVE: e5");
  const third = await model.nextCall();
  third.think("unseen");
  third.answer("MOVE: Nf3");
  (await model.nextCall()).think("four");
  line.mend();
  await shows(movesOf(page), "e4", "e5", "Nf3");
  await shows(page.locator(".reasoning"), "unseen", "four");
  await becomes(() => fenOf(page), (await site.get("api/games/1")).fen);
  await shows(stateOf(page), "Live");
});

test("markup that a model writes stays text", async (t) => {
  const markup = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script><b id="planted">[a](javascript:1)</b>`;
  const { site, model, firstCall } = await startGame(t);
  const page = await open(`${site.url}games/1`);
  const assertInert = async () => {
    assert.equal(await page.locator("#planted, img[src=x], body script").count(), 0);
    assert.equal(await page.evaluate(() => window.pwned), undefined);
  };

  firstCall.think(markup);
  await shows(draftOf(page), markup);
  await assertInert();

  firstCall.answer(`${markup}\nMOVE: e4`);
  await model.nextCall();
  await page.reload();
  await shows(page.locator(".words p"), markup, `${markup}\nMOVE: e4`);
  await page.getByRole("button", { name: "Raw call" }).click();
  await page.getByRole("dialog").getByText("<script>window.pwned=1</script>").waitFor();
  await assertInert();
  await assertAccessible(page);
});
