import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { Sandbox } from "./sandbox.ts";

/** Talks to the tmux server that ralph uses in a Terminal. Its socket is in the sandbox. */
export function innerTmux(box: Sandbox, ...args: string[]) {
  const sockets = join(box.root, `tmux-${process.getuid!()}`);
  fs.mkdirSync(sockets, { recursive: true, mode: 0o700 });
  const argv = ["-u", "-S", join(sockets, "default"), ...args];
  return spawnSync(join(box.bin, "tmux"), argv, { env: box.env, encoding: "utf8" }).stdout;
}
