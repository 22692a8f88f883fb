/** A database in which every way of miscounting has something to miscount. */

import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import http from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Workspace } from "./plyground.js";

/** One id is a part of the other. */
export const [MODEL, MINI] = ["openrouter/acme/thinker", "openrouter/acme/thinker-mini"];
export const REVISIONS = ["base", "step-500", "step-1k"];
export const MARKUP_NAME = "<b>x</b>&";

const CATALOGUE = [MODEL, MINI].map((id) => ({
  id: id.replace("openrouter/", ""),
  name: id,
  context_length: 200_000,
  pricing: { prompt: "0.000003", completion: "0.000015" },
  supported_parameters: ["tools"],
}));

export const pgnOf = (games) =>
  games
    .map(
      ([white, black, result], round) =>
        `[Round "${round}"]\n[White "${white}"]\n[Black "${black}"]\n[Result "${result}"]\n\n1. e4 e5 ${result}\n`,
    )
    .join("\n");

/** One model knows one move, and so forfeits. One is cut off, which is unscored. One is down. */
async function provider() {
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== "POST") {
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(
        JSON.stringify(request.url.includes("prices") ? {} : { data: CATALOGUE }),
      );
    }
    if (body.includes('"model":"down"')) return response.writeHead(503).end();
    const choice = {
      index: 0,
      delta: { reasoning: "A quiet move.", content: "MOVE: a3" },
      finish_reason: body.includes("-mini") ? "length" : "stop",
    };
    const usage = { prompt_tokens: 1_000, completion_tokens: 50 };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice], usage })}\n\ndata: [DONE]\n\n`);
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

export async function fillMixed() {
  const url = await provider();
  const workspace = await Workspace.create(`
    prices.table_url = "${url}prices"
    providers.openrouter.base_url = "${url}"
  `);
  try {
    await fill(workspace, url);
    return workspace;
  } catch (error) {
    await workspace.close();
    throw error;
  }
}

async function fill(workspace, url) {
  const imported = [
    [MARKUP_NAME, "Zoë", "1-0"],
    ["Zoë", MARKUP_NAME, "1/2-1/2"],
    ["Zoë", "Zoë", "1-0"],
    ["?", "Zoë", "0-1"],
    ["Zoë", MARKUP_NAME, "*"],
  ];
  await writeFile(join(workspace.folder, "old.pgn"), pgnOf(imported));
  const real = "--protocol board --api-key none";
  const commands = [
    "models sync",
    ...REVISIONS.map(
      (revision, at) =>
        `rate --model scripted,revision=${revision},param.words=200 --protocol board --price 1,2 --max-games 1 --seed ${at + 3} --tag study`,
    ),
    `eval --model ${MODEL} --opponent bot:random --games 2 ${real} --seed 1`,
    `eval --model ${MINI} --opponent bot:random --games 2 ${real} --seed 1`,
    `play --white ${MODEL} --black ${MODEL} --games 1 ${real} --seed 1`,
    `play --white ${MODEL} --black bot:300 --games 1 ${real} --seed 2`,
    "runs exclude 7 --reason mistaken",
    "eval --model scripted --stockfish-levels 0,1 --epochs 1 --max-plies 2 --seed 1",
    `play --white cmd:echo,arg=a3,name=${MARKUP_NAME} --black bot:random --protocol board --games 1`,
    "compete --engine bot:300 --engine bot:random --max-games 2",
    "tournament create cup --format swiss --rounds 2 --player bot:random --player bot:300 --player stockfish,depth=1",
    "worker --until-idle --no-analysis",
    "import old.pgn",
    "analyse --nodes 300",
  ];
  for (const command of commands) await workspace.run(command);
  // These two exit with an error: one run is left paused, and the other writes no engine.
  const failing = [
    `play --white down --black bot:random --games 1 ${real} --base-url ${url}v1 --price 1,2 --patience 1s`,
    `generate --model ${MODEL} --api-key none --run-id empty --max-turns 1`,
  ];
  for (const command of failing) await workspace.run(command).catch(() => {});
}
