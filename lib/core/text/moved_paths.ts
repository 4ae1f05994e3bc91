/** Absolute paths, each with the path that takes its place. All that is below a path moves with it. */
export type Moves = ReadonlyMap<string, string>;

/** A path starts a word, the URL of a file, or the value of a flag such as `-I`. */
const PATH_START = String.raw`(?:(?<![\w./-])|(?<=(?:file|sqlite\w?):/{1,3})|(?<=(?:^|[\s"'=])-[A-Za-z]{1,10}))`;
const PATH_END = String.raw`(?![\w-]|\.\w)`;

const escaped = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** Returns a function that replaces these paths in a text. Where one lies below another, the longer one counts. */
export function pathMover(moves: Moves): (text: string) => string {
  const paths = [...moves.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`${PATH_START}(?:${paths.map(escaped).join("|")})${PATH_END}`, "g");
  return (text) => {
    if (!paths.some((path) => text.includes(path))) return text;
    return text.replace(pattern, (path) => moves.get(path) ?? path);
  };
}

/** The absolute paths that a `.env` file sets, also as URLs such as `file:/data/app.db` and `sqlite:////data/app.db`. */
export function pathsInEnvFile(text: string): string[] {
  const settings = text.matchAll(/^\s*(?:export\s+)?\w+\s*=\s*["']?(?:(?:file|sqlite\w*):\/*)?(\/[^\s"'?#:]+)/gm);
  return [...settings].map(([, path]) => path.replace(/\/+$/, ""));
}
