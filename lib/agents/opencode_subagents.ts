import { join, resolve } from "node:path";
import process from "node:process";
import type { AgentRequest } from "./agent.ts";
import { listFolder } from "./agent_files.ts";
import { asString, type Json, parseObject } from "./json.ts";

/** A build from another channel than the usual one has a database of its own. */
const DATABASE = /^opencode(-.+)?\.db$/;
const MESSAGES = "SELECT id, session_id, data FROM message " +
  "WHERE session_id IN (SELECT value FROM json_each(?)) AND time_created >= ?";

function databasesOf({ XDG_DATA_HOME, HOME = "", OPENCODE_DB }: AgentRequest["env"]): string[] {
  const folder = join(XDG_DATA_HOME ?? join(HOME, ".local/share"), "opencode");
  const names = OPENCODE_DB ? [OPENCODE_DB] : listFolder(folder).filter((name) => DATABASE.test(name));
  return names.map((name) => resolve(folder, name));
}

/** The format is internal, so a database that is missing, busy or laid out otherwise has no rows. */
function readMessages(path: string, sessions: string[], since: number): Json[] {
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  try {
    using database = new DatabaseSync(path, { readOnly: true });
    return database.prepare(MESSAGES).all(JSON.stringify(sessions), since);
  } catch {
    return [];
  }
}

/** OpenCode's stream has no steps of a subagent. Each subagent is a session, whose steps are only in the database. */
export class OpenCodeSubagents {
  private readonly startedAt: number;
  private readonly sessions = new Set<string>();
  private readonly found = new Set<unknown>();
  private readonly taken = new Set<unknown>();

  constructor(private readonly request: AgentRequest) {
    this.startedAt = request.now();
  }

  add(session: string): void {
    this.sessions.add(session);
  }

  /** Whether a subagent has called the model, and the database has shown nothing of it. */
  get areMissing(): boolean {
    return this.found.size < this.sessions.size;
  }

  /** The steps that have finished since the last call. Each has `modelID`, `tokens` and `cost`. */
  newSteps(): Json[] {
    const { sessions, found, taken, startedAt, request: { env } } = this;
    if (sessions.size === 0) return [];
    const steps: Json[] = [];
    for (const row of databasesOf(env).flatMap((path) => readMessages(path, [...sessions], startedAt))) {
      found.add(row.session_id);
      const message = taken.has(row.id) ? undefined : parseObject(asString(row.data));
      if (!message?.finish) continue;
      taken.add(row.id);
      steps.push(message);
    }
    return steps;
  }
}
