import { Workspace } from "./plyground.js";
import { puppetModel } from "./servers.js";

/** Game 1, played by another process than the server. Any model in `flags` is the one puppet. */
export async function startGame(t, flags = "--white alpha --black beta --max-plies 4") {
  const [workspace, model] = [await Workspace.create(), await puppetModel()];
  t.after(() => workspace.close());
  const site = await workspace.serve("--no-worker");
  const { child } = workspace.start(
    `play ${flags} --protocol board --price 10,20 --base-url ${model.url}`,
  );
  return { site, model, player: child, firstCall: await model.nextCall() };
}
