/** One of the user's files, as they left it. */
interface Source {
  path: string;
  /** How many lines it has, and how many of them no commit has. */
  lines: number;
  uncommitted: number;
  characters: number;
}

/** A shorter file may be within another by chance. */
const LEAST_CHARACTERS = 20;

const linesOf = (text: string): Set<string> =>
  new Set(text.split("\n").map((line) => line.trim()).filter((line) => /[\p{L}\p{N}]/u.test(line)));

/** Knows the user's uncommitted text again, when an agent has moved or copied it to another file. */
export class UsersLines {
  private readonly holders = new Map<string, { source: Source; isUncommitted: boolean }[]>();

  get isEmpty(): boolean {
    return this.holders.size === 0;
  }

  add(path: string, text: string, committed = ""): void {
    const lines = linesOf(text);
    const uncommitted = lines.difference(linesOf(committed));
    if (uncommitted.size === 0) return;
    const source = { path, lines: lines.size, uncommitted: uncommitted.size, characters: [...lines].join("").length };
    for (const line of lines) {
      if (!this.holders.has(line)) this.holders.set(line, []);
      this.holders.get(line)!.push({ source, isUncommitted: uncommitted.has(line) });
    }
  }

  /** Whether a file has gained all of one of the user's, or half of the uncommitted lines of one that `isGone`. */
  areIn(text: string, committed: string, isGone: (path: string) => boolean): boolean {
    const gained = linesOf(text).difference(linesOf(committed));
    const found = new Map<Source, { lines: number; uncommitted: number }>();
    for (const line of gained) {
      for (const { source, isUncommitted } of this.holders.get(line) ?? []) {
        const { lines, uncommitted } = found.get(source) ?? { lines: 0, uncommitted: 0 };
        found.set(source, { lines: lines + 1, uncommitted: uncommitted + Number(isUncommitted) });
      }
    }
    return [...found].some(([source, { lines, uncommitted }]) => {
      const isCopy = lines === source.lines && (source.characters >= LEAST_CHARACTERS || lines === gained.size);
      return isCopy || (2 * uncommitted >= source.uncommitted && isGone(source.path));
    });
  }
}
