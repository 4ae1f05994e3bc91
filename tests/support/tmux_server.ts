import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { listProcesses } from "../../lib/system/process_table.ts";
import { withDescendants } from "../../lib/system/process_tree.ts";
import { isRunning, type Sandbox } from "./sandbox.ts";
import { until } from "./until.ts";

export const tmuxAt = (box: Sandbox, socket: string, ...args: string[]) =>
  spawnSync(join(box.bin, "tmux"), ["-u", "-S", socket, ...args], { env: box.env, encoding: "utf8" }).stdout;

/** The socket of the server that ralph uses in a Terminal. */
export function innerSocket(box: Sandbox) {
  const sockets = join(box.root, `tmux-${process.getuid!()}`);
  fs.mkdirSync(sockets, { recursive: true, mode: 0o700 });
  return join(sockets, "default");
}

export const innerTmux = (box: Sandbox, ...args: string[]) => tmuxAt(box, innerSocket(box), ...args);

/** Waits for all that ran in the servers too: on its way out, a ralph saves its state, and tmux makes its folder anew. */
export async function endServers(box: Sandbox, sockets: string[]) {
  const servers = sockets.map((socket) => Number(tmuxAt(box, socket, "display-message", "-p", "#{pid}")));
  const inside = withDescendants(listProcesses(), ({ pid }) => servers.includes(pid));
  for (const socket of sockets) tmuxAt(box, socket, "kill-server");
  await until(() => !inside.some(isRunning), () => `${inside.filter(isRunning)} to end with the terminal`);
}
