// Git may hold a file in another form than the disk does: with other line ends, in another encoding, or filtered.
import { askGit, git, readObjects } from "./git.ts";
import { blobOf, type Entry } from "./git_objects.ts";

/** `content` is any conversion that does more than change line ends. */
export type Conversion = "line ends" | "content";

/** The paths whose files git converts, and how. */
export async function conversionsOf(root: string, paths: string[]): Promise<Map<string, Conversion>> {
  const found = new Map<string, Conversion>();
  if (paths.length === 0) return found;
  const attributes = ["text", "eol", "filter", "working-tree-encoding", "ident"];
  const [answers, autocrlf = "false"] = await Promise.all([
    git(root, ["check-attr", "-z", "--stdin", ...attributes], paths.join("\0")),
    askGit(root, ["config", "--type=bool-or-str", "core.autocrlf"]),
  ]);
  for (const [, path, attribute, value] of answers.matchAll(/([^\0]+)\0([^\0]+)\0([^\0]+)\0/g)) {
    const isSet = value !== "unspecified" && value !== "unset";
    const isByDefault = attribute === "text" && value === "unspecified" && autocrlf !== "false";
    if (isSet || isByDefault) found.set(path, ["text", "eol"].includes(attribute) ? "line ends" : "content");
  }
  return found;
}

/** A file's bytes as they are on the disk, and what is committed at its path. */
export interface RawFile {
  path: string;
  raw: Entry;
  committed?: Entry;
}

/** Returns the entry that `git add` would make of the file. */
export async function asGitAdds(
  root: string,
  { path, raw, committed }: RawFile,
  conversion: Conversion | undefined,
): Promise<Entry> {
  if (!conversion || !raw.startsWith("100") || raw === committed) return raw;
  const blobs = await readObjects(root, [raw, committed ?? []].flat().map(blobOf));
  const bytes = blobs.get(blobOf(raw));
  if (!bytes) return raw;
  // Git leaves the line ends alone in a file that was committed with carriage returns.
  const keepsLineEnds = !bytes.includes("\r\n") || (committed && blobs.get(blobOf(committed))?.includes("\r\n"));
  if (conversion === "line ends" && keepsLineEnds) return raw;
  const blob = await git(root, ["hash-object", "-w", `--path=${path}`, "--stdin"], bytes).catch(() => blobOf(raw));
  return `${raw.split(" ")[0]} ${blob}`;
}
