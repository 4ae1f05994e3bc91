import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { UserError } from "../../lib/core/user_error.ts";
import { which } from "../../lib/system/which.ts";
import type { Bench } from "./bench.ts";

/** All that is on the PATH, so that no agent on the machine can be reached. */
const TOOLS = "bash bun cat cp env git node script sed sh sleep stty time which".split(" ");

const GIT_CONFIG = "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n";

function findTool(name: string): string {
  const path = which(name);
  if (!path) throw new UserError(`The benchmark needs the program \`${name}\`. Install it with your package manager.`);
  return path;
}

function peerIn(folder: string): Bench["peer"] {
  const home = join(folder, "node_modules/ralphy-cli");
  return { binary: join(home, `dist/ralphy-linux-${process.arch}`) };
}

export function openBench(ralph: string, runs: number, peerFolder?: string): Bench {
  if (process.platform !== "linux") throw new UserError("The benchmark reads /proc, so it runs only on Linux.");
  const tools = TOOLS.map(findTool);
  if (spawnSync("bash", ["-c", "((BASH_VERSINFO >= 5))"]).status !== 0) {
    throw new UserError("The benchmark needs bash 5 or later, for its clock.");
  }
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ralph-bench-")));
  const env = { HOME: join(root, "home"), PATH: join(root, "bin"), TMPDIR: join(root, "tmp") };
  for (const folder of Object.values(env)) fs.mkdirSync(folder);
  fs.writeFileSync(join(env.HOME, ".gitconfig"), GIT_CONFIG);
  for (const [index, name] of TOOLS.entries()) fs.symlinkSync(tools[index], join(env.PATH, name));
  return { root, env, ralph, runs, peer: peerFolder ? peerIn(peerFolder) : undefined };
}
