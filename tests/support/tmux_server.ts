import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { listProcesses } from "../../lib/system/process_table.ts";
import { withDescendants } from "../../lib/system/process_tree.ts";
import { isRunning, type TestProject } from "./project.ts";
import { until } from "./until.ts";

export const tmuxAt = (project: TestProject, socket: string, ...args: string[]) =>
  spawnSync(join(project.bin, "tmux"), ["-u", "-S", socket, ...args], { env: project.env, encoding: "utf8" }).stdout;

/** The socket of the server that ralph uses in a Terminal. */
export function innerSocket(project: TestProject) {
  const sockets = join(project.root, `tmux-${process.getuid!()}`);
  fs.mkdirSync(sockets, { recursive: true, mode: 0o700 });
  return join(sockets, "default");
}

export const innerTmux = (project: TestProject, ...args: string[]) => tmuxAt(project, innerSocket(project), ...args);

/** Waits for all that ran in the servers too: on its way out, a ralph saves its state, and tmux makes its folder anew. */
export async function endServers(project: TestProject, sockets: string[]) {
  const servers = sockets.map((socket) => Number(tmuxAt(project, socket, "display-message", "-p", "#{pid}")));
  const inside = withDescendants(listProcesses(), ({ pid }) => servers.includes(pid));
  for (const socket of sockets) tmuxAt(project, socket, "kill-server");
  await until(() => !inside.some(isRunning), () => `${inside.filter(isRunning)} to end with the terminal`);
}
