/** Small servers on loopback, for the site to be tested against or through. */

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import net from "node:net";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./browser.js";

const MEDIA_TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** It keeps no test's process alive, so it needs no closing. */
async function listen(server) {
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

/** A model that says only what the test has it say, and when. */
export async function puppetModel() {
  const waiting = [];
  const server = http.createServer((request, response) => {
    request.resume();
    if (request.method === "POST") waiting.push(response);
    else response.writeHead(404).end();
  });

  async function nextCall() {
    const response = await eventually(
      () => waiting.shift() ?? Promise.reject(new Error("no call came")),
    );
    const send = (choice, rest) => {
      if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
      response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], ...rest })}\n\n`,
      );
    };
    const think = (words) => send({ delta: { reasoning_content: words } });
    return {
      think,
      /** Thinks a long text slowly: so many characters at a time, with a rest after each. */
      async ramble(text, { characters = 200, restMs = 15 } = {}) {
        for (let at = 0; at < text.length; at += characters) {
          think(text.slice(at, at + characters));
          await sleep(restMs);
        }
      },
      fail: (status) => response.writeHead(status).end(),
      answer(content) {
        const usage = { prompt_tokens: 1_000, completion_tokens: 500 };
        send({ delta: { content }, finish_reason: "stop" }, { usage });
        response.end("data: [DONE]\n\n");
      },
    };
  }
  return { url: `${await listen(server)}v1`, nextCall };
}

/** A way to the site that counts the bytes it brings back, and that can be cut. */
export async function cable(target) {
  const sockets = new Set();
  const state = { bytes: 0, isCut: false, refusals: 0 };
  const server = net.createServer((near) => {
    near.on("error", () => near.destroy());
    if (state.isCut) {
      // As a proxy answers while its server is away. An EventSource does not retry after this.
      near.once("data", (request) => {
        if (request.includes("/events")) state.refusals += 1;
        near.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
      });
      return;
    }
    const far = net.connect(new URL(target).port, "127.0.0.1").unref();
    far.on("error", () => near.destroy());
    far.on("data", (chunk) => {
      state.bytes += chunk.length;
    });
    near.on("close", () => far.destroy());
    near.pipe(far).pipe(near);
    sockets.add(near);
  });
  return Object.assign(state, {
    url: await listen(server),
    cut() {
      state.isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      state.isCut = false;
    },
  });
}

/** Serves a folder under a prefix, with nothing that a plain static host lacks. */
export async function staticHost(folder, prefix) {
  const server = http.createServer(async (request, response) => {
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const content =
      path.startsWith(`/${prefix}`) &&
      (await readFile(join(folder, path.slice(prefix.length))).catch(() => undefined));
    if (content)
      response.writeHead(200, { "content-type": MEDIA_TYPES[extname(path)] ?? "text/plain" });
    else response.writeHead(404);
    response.end(content || "Not found");
  });
  return (await listen(server)) + prefix;
}

/** Answers each path with its JSON. */
export function jsonHost(answers) {
  return listen(
    http.createServer((request, response) => {
      const answer = answers[new URL(request.url, "http://host").pathname];
      response.writeHead(answer ? 200 : 404, { "content-type": "application/json" });
      response.end(JSON.stringify(answer ?? {}));
    }),
  );
}
