import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Agent, AgentRequest, Exit, Launch } from "../../lib/agents/agent.ts";
import { loadPrices } from "../../lib/agents/prices.ts";
import type { AgentEvent, Failure } from "../../lib/core/stream/agent_event.ts";

await loadPrices();

export const RECORDINGS = fileURLToPath(new URL("../fixtures/recordings", import.meta.url));
/** About when the recordings were made. */
export const NOW = Date.parse("2026-12-25T08:45:00Z");

export interface Run extends Exit {
  lines: string[];
}

function read(file: string): string {
  return existsSync(`${RECORDINGS}/${file}`) ? readFileSync(`${RECORDINGS}/${file}`, "utf8") : "";
}

export function recording(agent: string, name: string): Run {
  const row = read("exit-codes.tsv").split("\n").find((line) => line.startsWith(`${agent}\t${name}\t`));
  if (!row) throw new Error(`There is no recording ${agent}/${name}.`);
  const code = Number(row.split("\t")[2]);
  const lines = read(`${agent}/${name}.jsonl`).split("\n").filter(Boolean);
  return { lines, code: Number.isNaN(code) ? null : code, stderr: read(`${agent}/${name}.stderr`) };
}

/** A made-up run. Lines that are not strings are written as JSON. */
export function run(lines: unknown[], code: number | null = 0, stderr = ""): Run {
  return { lines: lines.map((line) => typeof line === "string" ? line : JSON.stringify(line)), code, stderr };
}

export function launch(agent: Agent, request: Partial<AgentRequest> = {}): Launch {
  const defaults = { prompt: "Do the task.", cwd: "/project", env: {}, gitDirs: [], now: () => NOW };
  return agent.launch({ ...defaults, format: "json", ...request });
}

export function feed(launched: Launch, { lines, code, stderr }: Run): AgentEvent[] {
  return [
    ...lines.flatMap((line) => launched.decode(line)),
    ...stderr.split("\n").flatMap((line) => launched.decodeStderr?.(line) ?? []),
    ...launched.finish?.({ code, stderr }) ?? [],
  ];
}

export function replay(agent: Agent, what: string | Run, request?: Partial<AgentRequest>): AgentEvent[] {
  return feed(launch(agent, request), typeof what === "string" ? recording(agent.name, what) : what);
}

export function only<T extends AgentEvent["type"]>(events: AgentEvent[], type: T): Extract<AgentEvent, { type: T }>[] {
  return events.filter((event): event is Extract<AgentEvent, { type: T }> => event.type === type);
}

export function texts(events: AgentEvent[]): string[] {
  return only(events, "text").map(({ text }) => text);
}

/** The last word on the cost: dollars, to the hundredth of a cent, with a ~ if estimated, and tokens. */
export function spent(events: AgentEvent[]): string | undefined {
  const cost = only(events, "cost").at(-1);
  return cost && `${cost.estimated ? "~" : ""}$${cost.usd?.toFixed(4)} for ${cost.tokens}`;
}

export function failure(events: AgentEvent[]): Failure | undefined {
  return only(events, "failure").at(-1)?.failure;
}

/** How the turn stands after these events: "end", the kind of its failure, or "open". */
export function outcome(events: AgentEvent[]): string {
  const last = events.findLast(({ type }) => type === "session" || type === "end" || type === "failure");
  if (last?.type === "failure") return last.failure.kind;
  return last?.type === "end" ? "end" : "open";
}

/** The tool calls, one line each. */
export function activity(events: AgentEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === "read") return `read ${event.path} ${event.lines}`;
    if (event.type === "write") return `${event.whole ? "write" : "edit"} ${event.path} ${event.lines}`;
    if (event.type === "shell") return `shell ${event.command} → ${event.exitCode ?? "?"}`;
    return event.type === "tool" ? `tool ${event.name}` : [];
  });
}

/** Runs `use` with a temporary folder that holds `files`. */
export function withFiles<Result>(files: Record<string, string>, use: (root: string) => Result): Result {
  const root = mkdtempSync(join(tmpdir(), "ralph-adapter-"));
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    return use(root);
  } finally {
    rmSync(root, { recursive: true });
  }
}
