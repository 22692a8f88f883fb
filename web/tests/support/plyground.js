import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { staticHost } from "./servers.js";

const { PLYGROUND_BIN, PLYGROUND_SITE_DIR, PATH, STOCKFISH_PATH } = process.env;
assert.ok(PLYGROUND_BIN, "set PLYGROUND_BIN to the plyground binary to test");

const siteDir = PLYGROUND_SITE_DIR && resolve(PLYGROUND_SITE_DIR);

const ASSET = /assets\/[\w-]+(\.js|\.css)/g;

/** A copy is of the site that the binary embeds. This gives it the scripts and style of `siteDir`. */
async function replaceAssets(copy) {
  await cp(join(siteDir, "assets"), join(copy, "assets"), { recursive: true });
  const built = (await readFile(join(siteDir, "index.html"), "utf8")).match(ASSET);
  const fresh = (_, extension) => built.find((name) => name.endsWith(extension));
  for (const name of await readdir(copy, { recursive: true })) {
    if (!name.endsWith(".html")) continue;
    const page = await readFile(join(copy, name), "utf8");
    await writeFile(join(copy, name), page.replace(ASSET, fresh));
  }
}

/** A folder with a database of its own, in which the binary runs with none of our keys. */
export class Workspace {
  #children = new Set();

  static async create(settings = "") {
    const workspace = new Workspace();
    workspace.folder = await mkdtemp(join(tmpdir(), "plyground-site-"));
    await writeFile(join(workspace.folder, "plyground.toml"), settings);
    return workspace;
  }

  /** Starts a command, whose words are split at spaces. `done` rejects if it fails. */
  start(command, ...more) {
    const child = spawn(resolve(PLYGROUND_BIN), [...command.split(" "), ...more], {
      cwd: this.folder,
      env: { PATH, STOCKFISH_PATH, HOME: this.folder },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    child.stdout.resume();
    this.#children.add(child);
    const done = once(child, "close").then(([code]) => {
      this.#children.delete(child);
      assert.ok(code === 0 || child.killed, `plyground ${command} exited with ${code}:\n${log}`);
    });
    return { child, done };
  }

  run(command, ...more) {
    return this.start(command, ...more).done;
  }

  async serve(...flags) {
    const site = siteDir ? ["--site-dir", siteDir] : [];
    const { child, done } = this.start("serve --json --port 0", ...site, ...flags);
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), done]);
    const { url, sign_in_url: signInUrl } = JSON.parse(line);
    const get = async (path) => (await fetch(url + path)).json();
    return { url, signInUrl, get };
  }

  /** The address of an exported copy, on a static host. */
  async exportTo(prefix) {
    const copy = join(this.folder, "copy");
    await this.run("export --format site --output", copy);
    if (siteDir) await replaceAssets(copy);
    return staticHost(copy, prefix);
  }

  async close() {
    const children = [...this.#children];
    const exits = children.map((child) => once(child, "close"));
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(exits);
    await rm(this.folder, { recursive: true, force: true });
  }
}
