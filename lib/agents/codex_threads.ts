import { dirname, join } from "node:path";
import type { AgentEvent } from "../core/stream/agent_event.ts";
import { listFolder, readPart } from "./agent_files.ts";
import type { CodexLog } from "./codex_log.ts";
import { FollowedLogs, withoutContext } from "./followed_logs.ts";

/** A log names its session within its first few hundred bytes. */
const HEAD_BYTES = 1000;

const twoDigits = (number: number): string => String(number).padStart(2, "0");

/**
 * Follows the logs of one session. Each thread has one, sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl, under the local
 * day on which it began. A subagent is a thread, whose session is named after the first thread, however deep it is.
 */
export class CodexThreads {
  private readonly logs = new FollowedLogs();
  /** The folders that may hold a subagent's log. It is empty until the first thread's log is found. */
  private readonly days = new Set<string>();
  private readonly examined = new Set<string>();

  constructor(private readonly sessions: string, private readonly log: CodexLog, private readonly now: () => number) {}

  readNew(thread: string): AgentEvent[] {
    if (this.days.size === 0) this.followFirst(thread);
    if (this.days.size > 0) this.followSubagents(thread);
    return this.logs.readNew();
  }

  private followFirst(thread: string): void {
    const file = listFolder(this.sessions, { recursive: true }).findLast((name) => name.endsWith(`-${thread}.jsonl`));
    if (!file) return;
    const path = join(this.sessions, file);
    this.logs.follow(path, (line) => this.log.decode(line));
    this.examined.add(path);
    this.days.add(dirname(path));
  }

  private followSubagents(thread: string): void {
    const today = new Date(this.now());
    this.days.add(join(this.sessions, ...[today.getFullYear(), today.getMonth() + 1, today.getDate()].map(twoDigits)));
    const paths = [...this.days].flatMap((day) => listFolder(day).map((name) => join(day, name)));
    for (const path of paths.filter((path) => path.endsWith(".jsonl") && !this.examined.has(path))) {
      const head = readPart(path, 0, HEAD_BYTES);
      if (head.length < HEAD_BYTES && !head.includes("\n")) continue;
      this.examined.add(path);
      if (!head.includes(`"session_id":"${thread}"`)) continue;
      const log = this.log.forSubagent();
      this.logs.follow(path, (line) => withoutContext(log.decode(line)));
    }
  }
}
