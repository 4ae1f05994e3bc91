import { join } from "node:path";
import { things } from "../../core/record/kept.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { git, readObjects } from "../../system/git.ts";
import { blobOf, type Entry, isLink, setRefs, writeCommit, writeTree } from "../../system/git_objects.ts";
import { KEPT_REFS, type Site } from "./site.ts";
import type { Version } from "./users_versions.ts";

/** `git restore` applies a file's filter and encoding, so such a file must be stored as `git add` would. */
async function convert(root: string, entries: Map<string, Entry>): Promise<void> {
  const ask = ["check-attr", "-z", "--stdin", "filter", "working-tree-encoding"];
  const answers = await git(root, ask, [...entries.keys()].join("\0"));
  const converted = [...answers.matchAll(/([^\0]+)\0[^\0]+\0([^\0]+)\0/g)].filter(([, , value]) =>
    !/^uns(?:pecified|et)$/.test(value)
  );
  for (const path of new Set(converted.map(([, path]) => path))) {
    const entry = entries.get(path)!;
    const [bytes] = isLink(entry) ? [] : (await readObjects(root, [blobOf(entry)])).values();
    const blob = bytes && await git(root, ["hash-object", "-w", `--path=${path}`, "--stdin"], bytes).catch(() => "");
    if (blob) entries.set(path, `${entry.split(" ")[0]} ${blob}`);
  }
}

/** Makes a commit of these versions alone, so that one short command restores them however many they are. Returns its id. */
export async function keepFiles(
  { repo, privateDir }: Site,
  kind: "files" | "staged",
  versions: [string, Version][],
  emit: Emit,
): Promise<string> {
  const entries = new Map(versions.map(([path, { entry, staged }]) => [path, (kind === "files" ? entry : staged)!]));
  if (kind === "files") await convert(repo.root, entries);
  const tree = await writeTree(repo, join(privateDir, "kept.index"), entries);
  const ref = `${KEPT_REFS}/${tree.slice(0, 12)}`;
  const id = `${kind} ${ref}`;
  await setRefs(repo.root, [[ref, await writeCommit(repo.root, tree, [], "ralph: your uncommitted work")]]);
  const restore = `git restore --overlay${kind === "staged" ? " --staged" : ""} --source=${ref} :/`;
  const isPrivate = kind === "files" && versions.some(([, { permissions = 0 }]) => (permissions & 0o077) === 0);
  emit({
    type: "kept",
    id,
    ...things(kind, [...entries.keys()]),
    command: isPrivate ? `(umask 077; ${restore})` : restore,
  });
  return id;
}
