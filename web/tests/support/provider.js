/** A provider on loopback, whose models play with tools and fail as the test says. */

import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { eventually } from "./browser.js";

/** Each of its errors holds these, as real ones do. */
export const SECRETS = /sk-planted|org-planted/;
const PLANTED = "key sk-planted1234 of org-planted5678";

const EVENTS = { "content-type": "text/event-stream" };
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;

export function refusal(status, message, { code, headers } = {}) {
  return (response) =>
    response
      .writeHead(status, { "content-type": "application/json", "x-account": PLANTED, ...headers })
      .end(JSON.stringify({ error: { message: `${message}: ${PLANTED}`, code } }));
}

export const brokenStream = (response) =>
  response.writeHead(200, EVENTS).end(event({ error: { message: `Overloaded: ${PLANTED}` } }));

export const webPage = (response) =>
  response.writeHead(200, { "content-type": "text/html" }).end(`<html>${PLANTED}</html>`);

/** `failures` holds how each model fails, by its name. The calls of the others wait for the test. */
export async function troubledProvider() {
  const failures = new Map();
  const waiting = [];
  let calls = 0;

  const server = http.createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    const { model, input } = await json(request);
    if (!request.url.endsWith("/moderations")) {
      return failures.has(model)
        ? failures.get(model)(response)
        : waiting.push({ model, response });
    }
    // It never decides on a message that asks for time.
    if (!`${input}`.includes("one moment")) response.end('{"results":[{"flagged":false}]}');
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  /** Waits for a model's next call, and returns a way to answer it with a move. */
  async function nextCall(name) {
    const { response } = await eventually(() => {
      const at = waiting.findIndex(({ model }) => model === name);
      if (at < 0) throw new Error(`${name} was not called`);
      return waiting.splice(at, 1)[0];
    });
    return (move) => {
      const tool = { name: "make_move", arguments: JSON.stringify({ move }) };
      const delta = { tool_calls: [{ index: 0, id: `call${++calls}`, function: tool }] };
      const usage = { prompt_tokens: 1_000, completion_tokens: 1_000 };
      response.writeHead(200, EVENTS);
      response.write(event({ choices: [{ index: 0, delta, finish_reason: "tool_calls" }], usage }));
      response.end("data: [DONE]\n\n");
    };
  }
  return { url: `http://127.0.0.1:${server.address().port}/v1`, failures, nextCall };
}
