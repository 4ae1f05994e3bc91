import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { listProcesses } from "../../lib/system/process_table.ts";
import type { Sandbox } from "./sandbox.ts";
import { Terminal } from "./terminal.ts";
import { until } from "./until.ts";

/** Talks to the tmux server that ralph uses in a Terminal. Its socket is in the sandbox. */
export function innerTmux(box: Sandbox, ...args: string[]) {
  const sockets = join(box.root, `tmux-${process.getuid!()}`);
  fs.mkdirSync(sockets, { recursive: true, mode: 0o700 });
  const argv = ["-u", "-S", join(sockets, "default"), ...args];
  return spawnSync(join(box.bin, "tmux"), argv, { env: box.env, encoding: "utf8" }).stdout;
}

/** A Terminal in which ralph may start tmux. That server, and the ralph that is attached to it, end with the test. */
export function terminalForTmux(box: Sandbox, options: ConstructorParameters<typeof Terminal>[1]) {
  const terminal = new Terminal(box, options);
  const shell = Number(terminal.tmux("display", "-p", "#{pane_pid}"));
  box.defer(async () => {
    innerTmux(box, "kill-server");
    await until(() => !listProcesses().some(({ parent }) => parent === shell), "ralph to leave the terminal");
  });
  return terminal;
}
