import { join } from "node:path";
import type { GitCommand } from "../../core/checks/git_trace.ts";
import { makesCommits } from "../../core/checks/head_steps.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { CappedLog } from "../../system/capped_log.ts";
import { readText, remove } from "../../system/files.ts";
import type { Site } from "./site.ts";

type Line = { wrote?: string; ran?: GitCommand };

/** What shows that a change is the agent's. It is written as it comes, so that a kill does not lose it. */
export class ChangeEvidence {
  private readonly log: CappedLog;
  private readonly written = new Set<string>();
  /** By their JSON, since after a crash the trace may be read twice. */
  private readonly commands = new Map<string, GitCommand>();
  private unsaved = "";

  /** Takes up the evidence that the last run left. */
  constructor({ privateDir }: Site) {
    this.log = new CappedLog(join(privateDir, "evidence.jsonl"));
    for (const line of (readText(this.log.path) ?? "").split("\n")) this.take(parseJson(line) ?? {});
  }

  clear(): void {
    this.log.close();
    remove(this.log.path);
    this.written.clear();
    this.commands.clear();
    this.unsaved = "";
  }

  /** One of the agent's tool calls wrote the file. */
  noteWritten(path: string): void {
    if (!this.written.has(path)) this.add({ wrote: path });
  }

  noteCommands(commands: readonly GitCommand[]): void {
    for (const ran of commands) if (makesCommits(ran) || ran.verb === "stash") this.add({ ran });
    this.save();
  }

  read(): { written: ReadonlySet<string>; commands: GitCommand[] } {
    return { written: this.written, commands: [...this.commands.values()] };
  }

  private take({ wrote, ran }: Line): void {
    if (wrote !== undefined) this.written.add(wrote);
    if (ran) this.commands.set(JSON.stringify(ran), ran);
  }

  /** All that one chunk of the stream brings is saved together. If that fails, `noteCommands` tries again, and throws. */
  private add(line: Line): void {
    this.take(line);
    if (!this.unsaved) Promise.resolve().then(() => this.save()).catch(() => {});
    this.unsaved += `${JSON.stringify(line)}\n`;
  }

  private save(): void {
    if (this.unsaved) this.log.append(this.unsaved);
    this.unsaved = "";
  }
}
