import { join } from "node:path";
import * as z from "zod/mini";
import { isoTime } from "../core/text/format.ts";
import { parseJson } from "../core/text/json_text.ts";
import { readText } from "../system/files.ts";
import { AT_ROOT, SESSION, SESSION_HISTORY } from "./paths.ts";
import { StateFile, type Warn } from "./state_file.ts";

const HISTORY_LENGTH = 50;

const sessionSchema = z.object({
  session_id: z.string(),
  agent: z.string(),
  folder: z.string(),
  /** The title of the run that began it. */
  work: z.optional(z.string()),
  created_at: z.string(),
  /** What it has cost so far, since some agents report only the session's total. */
  cost_usd: z.number(),
  tokens: z.number(),
  threshold_shift: z.number(),
});

const historySchema = z.object({ transitions: z.array(z.record(z.string(), z.unknown())) });

export type Session = z.infer<typeof sessionSchema>;

/** The one session that ralph may resume, and the last changes to it. */
export class SessionStore {
  private session?: Session;
  private readonly file: StateFile<Session>;
  private readonly historyFile: StateFile<z.infer<typeof historySchema>>;
  private transitions: Record<string, unknown>[];

  constructor(private readonly dir: string, atRoot: boolean, warn: Warn) {
    this.file = new StateFile(join(dir, atRoot ? AT_ROOT.session : SESSION), sessionSchema);
    this.historyFile = new StateFile(join(dir, atRoot ? AT_ROOT.sessionHistory : SESSION_HISTORY), historySchema);
    // ralph-claude-code left unversioned files under these names. They are not corrupt, but its ids are not ours.
    const [session, history] = [this.file, this.historyFile].map(({ path }) => parseJson(readText(path) ?? ""));
    const isForeign = session instanceof Object && !("format_version" in session);
    this.session = isForeign ? undefined : this.file.read(warn);
    this.transitions = Array.isArray(history)
      ? history.filter((entry) => entry instanceof Object)
      : this.historyFile.read(warn)?.transitions ?? [];
  }

  /** The session for this agent and work in this folder, unless it has expired. */
  resumable(agent: string, work: string, expiry: number): Session | undefined {
    if (!this.session) return undefined;
    if (this.session.agent !== agent || this.session.folder !== this.dir) this.reset("another agent or folder");
    else if ((this.session.work ?? work) !== work) this.reset("other work");
    else if (!(Date.now() - Date.parse(this.session.created_at) < expiry)) this.reset("expired");
    return this.session;
  }

  save(session: Omit<Session, "folder" | "created_at">): void {
    const createdAt = this.session?.created_at ?? isoTime(Date.now());
    if (session.session_id !== this.session?.session_id) this.record(session.session_id, "active", "started");
    this.session = { ...session, folder: this.dir, created_at: createdAt };
    this.file.write(this.session);
  }

  /** True when there was a session to forget. */
  reset(reason: string): boolean {
    if (!this.session) return false;
    this.record(this.session.session_id, "reset", reason);
    this.session = undefined;
    this.file.remove();
    return true;
  }

  restore(): void {
    this.file.restore();
    this.historyFile.restore();
  }

  private record(id: string, state: "active" | "reset", reason: string): void {
    const from = this.session ? "active" : "none";
    const transition = { timestamp: isoTime(Date.now()), session_id: id, from_state: from, to_state: state, reason };
    this.transitions = [...this.transitions, transition].slice(-HISTORY_LENGTH);
    this.historyFile.write({ transitions: this.transitions });
  }
}
