/** One of the user's files, as they left it. */
interface Source {
  path: string;
  lines: Set<string>;
  /** Those that no commit has. */
  uncommitted: Set<string>;
}

export interface FileText {
  path: string;
  text: string;
  /** Its text in the last commit. */
  committed: string;
}

/** Less text than this may be in two files by chance. */
const LEAST_CHARACTERS = 20;

const linesOf = (text: string): Set<string> =>
  new Set(text.split("\n").map((line) => line.trim()).filter((line) => /[\p{L}\p{N}]/u.test(line)));

const isTelling = (lines: Set<string>): boolean => [...lines].join("").length >= LEAST_CHARACTERS;

/** Knows the user's uncommitted text again, when an agent has moved or copied it, or brought it back from a stash. */
export class UsersLines {
  private readonly sourcesOf = new Map<string, Source[]>();

  /** `read` gives a file's text now, or nothing if it is gone. */
  constructor(private readonly read: (path: string) => string | undefined) {}

  add({ path, text, committed }: FileText): void {
    const lines = linesOf(text);
    const source = { path, lines, uncommitted: lines.difference(linesOf(committed)) };
    for (const line of source.uncommitted) this.sourcesOf.set(line, [...this.sourcesOf.get(line) ?? [], source]);
  }

  /** The paths of those `files` that have gained the user's text. */
  findIn(files: FileText[]): string[] {
    const losses = new Map<Source, { lost: Set<string>; isGone: boolean }>();
    const wasMoved = (source: Source, gained: Set<string>): boolean => {
      if (!losses.has(source)) {
        const now = this.read(source.path);
        losses.set(source, { lost: source.uncommitted.difference(linesOf(now ?? "")), isGone: now === undefined });
      }
      const { lost, isGone } = losses.get(source)!;
      const moved = lost.intersection(gained);
      return 2 * moved.size >= lost.size && (isGone || isTelling(moved));
    };
    return files.filter(({ path, text, committed }) => {
      const gained = linesOf(text).difference(linesOf(committed));
      const sources = new Set([...gained].flatMap((line) => this.sourcesOf.get(line) ?? []));
      return [...sources].some((source) =>
        source.path === path || (source.lines.isSubsetOf(gained) && isTelling(source.lines)) || wasMoved(source, gained)
      );
    }).map(({ path }) => path);
  }
}
