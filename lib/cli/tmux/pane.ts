import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmdirSync, unlinkSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import * as z from "zod/mini";
import { UserError } from "../../core/user_error.ts";
import { StateFile } from "../../store/state_file.ts";
import { writing } from "../../system/files.ts";
import { selfCommand } from "../../system/self.ts";
import { ownPane } from "../../system/tmux.ts";
import { readKeys } from "../../ui/monitor/keyboard.ts";
import { colors, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { ProjectPanes } from "./project_panes.ts";

const schema = z.object({
  argv: z.array(z.string()),
  cwd: z.string(),
  env: z.record(z.string(), z.optional(z.string())),
  dir: z.string(),
});

type Handover = z.infer<typeof schema>;

/** These describe the pane, not the terminal that the command was typed in. */
const PANE_VARIABLES = ["TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION"];

/**
 * A pane gets the tmux server's environment, and anyone can read a command line. So the command and its environment
 * travel in a file, in a folder that only the user can enter.
 */
export function writeHandover(argv: string[], dir: string): string {
  const prefix = join(tmpdir(), "ralph-pane-");
  const path = join(writing(prefix, () => mkdtempSync(prefix)), "handover.json");
  new StateFile(path, schema).write({ argv, cwd: process.cwd(), env: process.env, dir });
  return path;
}

export function takeHandover(path: string): Handover {
  const handover = new StateFile(path, schema).read();
  if (!handover) throw new UserError(`${path} holds no command. Run \`ralph --monitor\`.`);
  unlinkSync(path);
  rmdirSync(dirname(path));
  return handover;
}

async function runHandover({ argv, cwd, env }: Handover): Promise<number> {
  const [program, ...args] = [...selfCommand(), ...argv];
  const fromPane = Object.fromEntries(PANE_VARIABLES.map((name) => [name, process.env[name]]));
  const child = spawn(program, args, { cwd, env: { ...env, ...fromPane }, stdio: "inherit" });
  // Ctrl-C reaches the child by itself. When the pane is killed, only this process hears of it.
  for (const signal of ["SIGHUP", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "exit") as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

async function waitForQuit(): Promise<void> {
  const { promise: over, resolve: quit } = Promise.withResolvers<void>();
  for (const signal of ["SIGHUP", "SIGTERM"]) process.once(signal, () => quit());
  const stopKeys = readKeys(({ name, ctrl }) => {
    if (name === "q" || (ctrl && name === "c")) quit();
  });
  print(colors().dim("\nPress q to close."));
  await over;
  stopKeys();
}

/** The loop's pane: runs the command that was handed over, then keeps its summary on the screen. */
export async function pane({ args: [path] }: Call): Promise<number> {
  let closing = false;
  for (const signal of ["SIGHUP", "SIGTERM"]) process.once(signal, () => closing = true);
  const handover = takeHandover(path!);
  const exitCode = await runHandover(handover);
  const id = ownPane();
  if (closing || !id) return exitCode;
  const panes = new ProjectPanes(handover.dir);
  panes.tag(id, "summary");
  await waitForQuit();
  panes.close(id);
  return exitCode;
}
