import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Workspace } from "./plyground.js";
import { jsonHost } from "./servers.js";

export const FORMULA_NAME = "=1+1";

const CATALOGUE = {
  "/models": {
    data: [
      {
        id: "acme/thinker",
        name: "Acme Thinker",
        context_length: 200_000,
        pricing: { prompt: "0.000003", completion: "0.000015" },
        supported_parameters: ["tools", "reasoning"],
      },
    ],
  },
  "/prices": {
    "gpt-test": {
      litellm_provider: "openai",
      mode: "chat",
      input_cost_per_token: 1e-6,
      output_cost_per_token: 2e-6,
    },
  },
};

/** A served database with some of everything in it. */
export async function fillArchive() {
  const catalogue = await jsonHost(CATALOGUE);
  const workspace = await Workspace.create(`
    prices.table_url = "${catalogue}prices"
    providers.openrouter.base_url = "${catalogue}"
  `);
  try {
    await fill(workspace);
    const site = await workspace.serve("--no-worker");
    const [{ games }, { runs }] = [await site.get("api/games"), await site.get("api/runs")];
    const longGame = games.find(({ plies, run }) => plies === 100 && run === "1");
    assert.ok(longGame, "no game lasted 100 plies");
    return {
      workspace,
      site,
      longGame: longGame.id,
      pictureGame: games.find(({ board }) => board === "image").id,
      ratingRun: runs.find(({ command }) => command === "rate").id,
      tournament: runs.find(({ name }) => name === "cup").id,
    };
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

async function fill(workspace) {
  const pgn = `[White "${FORMULA_NAME}"]\n[Black "Somebody"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n`;
  await writeFile(join(workspace.folder, "old.pgn"), pgn);
  // At this temperature the stand-in moves at random, and so hardly ever mates within 100 plies.
  const commands = [
    "play --white scripted --black scripted,name=other --temperature 2 --protocol tools --chat --games 3 --max-plies 100 --seed 1",
    "play --white scripted,protocol=image --black stockfish,depth=1 --max-plies 6 --seed 1",
    "analyse --nodes 500",
    // With this seed both win and lose. Only wins or only losses would give no point to plot.
    "rate --model scripted,name=scripted-cheap,temperature=1 --protocol board --price 0.1,0.4 --max-games 3 --seed 3",
    "rate --model scripted,name=scripted-dear,temperature=0 --protocol board --price 3,15 --max-games 3 --seed 3",
    "tournament create cup --format round-robin --player bot:random --player bot:300 --player bot:600",
    "worker --until-idle --no-analysis",
    "import old.pgn",
    "models sync",
  ];
  for (const command of commands) await workspace.run(command);
}
