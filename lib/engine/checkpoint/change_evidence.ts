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

  constructor({ privateDir }: Site) {
    this.log = new CappedLog(join(privateDir, "evidence.jsonl"));
  }

  clear(): void {
    this.log.close();
    remove(this.log.path);
    this.written.clear();
  }

  /** One of the agent's tool calls wrote the file. */
  noteWritten(path: string): void {
    if (!this.written.has(path)) this.add({ wrote: path });
    this.written.add(path);
  }

  noteCommands(commands: readonly GitCommand[]): void {
    for (const ran of commands) if (makesCommits(ran) || ran.verb === "stash") this.add({ ran });
  }

  read(): { written: Set<string>; commands: GitCommand[] } {
    const lines = (readText(this.log.path) ?? "").split("\n").flatMap((line) => parseJson(line) as Line ?? []);
    const commands = lines.flatMap(({ ran }) => ran ?? []);
    return {
      written: new Set(lines.flatMap(({ wrote }) => wrote ?? [])),
      // After a crash, the trace may have been read twice.
      commands: [...new Map(commands.map((command) => [JSON.stringify(command), command])).values()],
    };
  }

  private add(line: Line): void {
    this.log.append(`${JSON.stringify(line)}\n`);
  }
}
