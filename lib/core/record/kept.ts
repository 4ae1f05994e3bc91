import { formatCount } from "../text/format.ts";

const KINDS = {
  files: "uncommitted changes to",
  staged: "staged version of",
  ignored: "ignored",
  commits: "commits",
  branch: "branch",
  tag: "tag",
  stash: "stash",
};

const NAMES_KEPT = 100;

/** Some of the user's work, by the names of its files or commits. There are `count` in all. */
export interface UsersThings {
  kind: keyof typeof KINDS;
  names: string[];
  count: number;
}

/** What an agent destroyed and ralph has a copy of. */
export interface Kept extends UsersThings {
  id: string;
  /** Restores it. */
  command: string;
  /** For commits that have left a branch: they are restored once one of these has them. */
  branches?: string[];
}

export type ReportedCopy = Omit<Kept, "id" | "branches">;

export const asReported = ({ kind, names, count, command }: Kept): ReportedCopy => ({ kind, names, count, command });

/** What ralph has no copy of. */
export interface NotKept {
  path: string;
  reason: "too large" | "large and often rewritten" | "a repository of its own" | "a database" | "unreadable";
  /** A hard link guards it against deletion, though not against a write in place. */
  linked?: true;
}

export const describeNotKept = ({ path, reason, linked }: NotKept): string =>
  `${path} (${reason}${linked ? "; guarded only against deletion" : ""})`;

/** The room that only the checkpoints take. */
export interface CheckpointsSize {
  bytes: number;
  /** Deletes them, and frees it. */
  command: string;
}

export const things = (kind: UsersThings["kind"], names: string[]): UsersThings => ({
  kind,
  names: names.slice(0, NAMES_KEPT),
  count: names.length,
});

/** To follow "your" or "the user's". */
export function describeThings({ kind, names, count }: UsersThings, most = 5): string {
  const shown = names.slice(0, most);
  return `${KINDS[kind]} ${shown.join(", ")}${
    count > shown.length ? ` and ${formatCount(count - shown.length)} more` : ""
  }`;
}
