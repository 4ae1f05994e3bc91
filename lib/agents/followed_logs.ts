import type { AgentEvent } from "../core/stream/agent_event.ts";
import { LineSplitter } from "../core/text/line_splitter.ts";
import { readPart, sizeOf } from "./agent_files.ts";

/** The logs that an agent is writing: its own, and one for each of its subagents. */
export class FollowedLogs {
  private readonly logs = new Map<string, { offset: number; lines: LineSplitter }>();
  private events: AgentEvent[] = [];

  /** Does nothing for a log that is followed already. */
  follow(path: string, decode: (line: string) => AgentEvent[]): void {
    if (this.logs.has(path)) return;
    const lines = new LineSplitter({
      line: (line) => this.events.push(...decode(line)),
      skipped: (what) => this.events.push({ type: "skipped", what }),
    });
    this.logs.set(path, { offset: 0, lines });
  }

  /** The events of the lines that have been added since the last call. */
  readNew(): AgentEvent[] {
    this.events = [];
    for (const [path, log] of this.logs) {
      const size = sizeOf(path);
      // A log that has shrunk has been written anew.
      if (size < log.offset) log.offset = 0;
      if (size === log.offset) continue;
      const bytes = readPart(path, log.offset, size - log.offset);
      log.offset += bytes.length;
      log.lines.push(bytes);
    }
    return this.events;
  }
}

/** A subagent spends its agent's money and allowance, but its context is its own. */
export const withoutContext = (events: AgentEvent[]): AgentEvent[] => events.filter(({ type }) => type !== "usage");
