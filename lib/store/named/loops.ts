import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { isActive } from "../../core/record/status.ts";
import { isoTime, listSome } from "../../core/text/format.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { UserError } from "../../core/user_error.ts";
import { listFolder } from "../../system/files.ts";
import { RALPH_DIR } from "../paths.ts";
import { StateFile, type Warn } from "../state_file.ts";
import { readStatus } from "../status_file.ts";

export const ARCHIVE = `${RALPH_DIR}/archive`;

const SUFFIX = ".state.json";

const count = z.optional(z.int().check(z.minimum(0)));

/** The keys are those of pi's ralph extension. Its older files lack some, and keys that ralph does not know are kept. */
const schema = z.looseObject({
  taskFile: z.string(),
  iteration: count,
  maxIterations: count,
  itemsPerIteration: count,
  reflectEvery: count,
  useSubagents: z.optional(z.boolean()),
  subagentAgent: z.optional(z.string()),
  active: z.optional(z.boolean()),
  status: z.optional(z.enum(["active", "paused", "completed"])),
  startedAt: z.optional(z.string()),
  completedAt: z.optional(z.nullable(z.string())),
  /** The flags that hold for every run of the loop. The settings above only record what the last run used. */
  flags: z.optional(z.record(z.string(), z.unknown())),
  /** Set while an agent's chat has an iteration to hand in: the iteration count at which the chat took the loop up. */
  inChatSince: count,
});

type Saved = z.infer<typeof schema>;

export interface NamedLoop extends Saved {
  name: string;
  /** The last iteration begun, over all its runs. */
  iteration: number;
  status: NonNullable<Saved["status"]>;
}

// A `shelf` is the folder that holds a loop's files: `.ralph/`, or the archive. Paths start at the project.

export const statePath = (name: string, shelf = RALPH_DIR): string => `${shelf}/${name}${SUFFIX}`;

export const ownTaskPath = (name: string): string => `${RALPH_DIR}/${name}.md`;

export const taskFileOf = (dir: string, { taskFile }: NamedLoop): string => resolve(dir, taskFile);

export const newLoop = (name: string, taskFile = ownTaskPath(name)): NamedLoop => ({
  name,
  taskFile,
  iteration: 0,
  status: "paused",
});

export function loopNames(dir: string, shelf = RALPH_DIR): string[] {
  const files = listFolder(join(dir, shelf)).filter((file) => file.endsWith(SUFFIX));
  return files.map((file) => file.slice(0, -SUFFIX.length));
}

/** Nothing when there is no such loop, or its state is corrupt. The name is the file's, whatever the file says. */
export function readLoop(dir: string, name: string, shelf = RALPH_DIR, warn?: Warn): NamedLoop | undefined {
  if (name.includes("/")) return undefined;
  const saved = new StateFile(join(dir, statePath(name, shelf)), schema).read(warn);
  if (!saved) return undefined;
  const status = saved.status ?? (saved.active ? "active" : "paused");
  return { ...saved, name, status, iteration: saved.iteration ?? 0 };
}

export const readLoops = (dir: string, shelf = RALPH_DIR): NamedLoop[] =>
  loopNames(dir, shelf).flatMap((name) => readLoop(dir, name, shelf) ?? []);

export function assertKnownLoop(dir: string, name: string): void {
  const known = loopNames(dir);
  if (known.includes(name)) return;
  const others = known.length > 0 ? `The loops are: ${listSome(known, 30)}.` : "Begin one with `ralph start NAME`.";
  throw new UserError(`There is no loop "${name}".${didYouMean(name, known)} ${others}`);
}

export function findLoop(dir: string, name: string): NamedLoop {
  assertKnownLoop(dir, name);
  const loop = readLoop(dir, name);
  if (loop) return loop;
  throw new UserError(`${statePath(name)} cannot be read. \`ralph start ${name}\` sets it aside and starts afresh.`);
}

export function saveLoop(dir: string, loop: NamedLoop, shelf = RALPH_DIR): void {
  new StateFile(join(dir, statePath(loop.name, shelf)), schema).write({ ...loop, active: loop.status === "active" });
}

export function completeLoop(dir: string, loop: NamedLoop, now: number): void {
  saveLoop(dir, { ...loop, status: "completed", completedAt: isoTime(now), inChatSince: undefined });
}

/** The loop that is at work now. After a crash, or in a file left by pi, "active" is only what it was. */
export function liveLoop(dir: string): NamedLoop | undefined {
  const status = readStatus(dir, Date.now());
  const loop = isActive(status) ? readLoop(dir, status.live!.title) : undefined;
  return loop?.status === "active" ? loop : undefined;
}
