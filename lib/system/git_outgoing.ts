import { entriesOf, git, tryGit } from "./git.ts";

/** A file as one commit wrote it. The contents are named by their ids, and `before` is missing for a new file. */
export interface WrittenFile {
  /** From the repository's root. */
  path: string;
  blob: string;
  before?: string;
}

/** Where ralph keeps its own copy of a remote's branches. The user's remote-tracking branches are never pruned. */
export const FETCHED = "refs/ralph/remote";

const NOT_ON_A_REMOTE = ["--not", "--remotes", `--glob=${FETCHED}`, "--"];

const isBlank = (id: string): boolean => /^0+$/.test(id);

/** As far as this clone knows. */
export const isOnARemote = async (dir: string, commit: string): Promise<boolean> => {
  const { ok, stdout } = await tryGit(dir, ["rev-list", "--max-count=1", commit, ...NOT_ON_A_REMOTE]);
  return ok && stdout.length === 0;
};

/** The subjects of the commits of `tip` that no remote has, but for those that change nothing outside `harmless`. */
export async function outgoingSubjects(dir: string, tip: string, harmless: string[]): Promise<string[]> {
  const paths = [":/", ...harmless.map((path) => `:(exclude,literal)${path}`)];
  const options = ["--no-show-signature", "--full-history", "--root", "-c", "--name-only", "--format=%x00%s"];
  const commits = (await git(dir, ["log", ...options, tip, ...NOT_ON_A_REMOTE, ...paths])).split("\0");
  // A merge is listed even if it has no change of its own.
  return commits.map((commit) => commit.trimEnd().split("\n")).filter((lines) => lines.length > 1)
    .map(([subject]) => subject);
}

/** The whole messages of the commits that a push of `tip` would send. */
export async function outgoingMessages(dir: string, tip: string): Promise<{ commit: string; message: string }[]> {
  const log = await git(dir, ["log", "--no-show-signature", "-z", "--format=%h %B", tip, ...NOT_ON_A_REMOTE]);
  return entriesOf(log).map((entry) => ({ commit: entry.split(" ", 1)[0], message: entry.slice(entry.indexOf(" ")) }));
}

/** The files that a push of `tip` would send, in each commit that no remote has. */
export async function outgoingFiles(dir: string, tip: string): Promise<WrittenFile[]> {
  const commits = await git(dir, ["rev-list", tip, ...NOT_ON_A_REMOTE]);
  if (!commits) return [];
  const fields =
    (await git(dir, ["diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--no-commit-id"], `${commits}\n`))
      .split("\0");
  const files: WrittenFile[] = [];
  for (let at = 0; at + 1 < fields.length; at += 2) {
    // A colon for each parent; then the modes, and then the ids, of the parents and of the commit itself.
    const parents = fields[at].lastIndexOf(":") + 1;
    const words = fields[at].slice(parents).split(" ");
    const [before, blob] = [words[parents + 1], words[2 * parents + 1]];
    if (!isBlank(blob)) files.push({ path: fields[at + 1], blob, before: isBlank(before) ? undefined : before });
  }
  return files;
}
