import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { GUARDRAILS, NOTES } from "../../store/paths.ts";
import { createMemoryFiles } from "../../store/templates.ts";
import { createFile, readText, writeAtomic, writing } from "../../system/files.ts";
import { askGit } from "../../system/git.ts";

/**
 * Gives a worktree its notes. Git carries those that it tracks. The ones that it ignores are copied from the project,
 * and the function that is returned adds to them there what an agent has added here.
 */
export async function lendNotes(projectDir: string, worktreeDir: string, ownNotes?: string): Promise<() => void> {
  const notes = ownNotes ? [ownNotes, GUARDRAILS] : NOTES;
  const ignored = (await askGit(worktreeDir, ["check-ignore", "--", ...notes]))?.split("\n") ?? [];
  for (const path of ignored) {
    const text = readText(join(projectDir, path));
    if (text !== undefined) writeAtomic(join(worktreeDir, path), text);
  }
  if (ownNotes) createFile(join(worktreeDir, ownNotes), "# Notes\n");
  else createMemoryFiles(worktreeDir);
  const lent = new Map(ignored.map((path) => [path, readText(join(worktreeDir, path)) ?? ""]));
  return () => {
    for (const [path, before] of lent) {
      const own = join(projectDir, path);
      const after = readText(join(worktreeDir, path)) ?? before;
      if (after === before) continue;
      if ((readText(own) ?? before) === before) writeAtomic(own, after);
      // The user has written to it meanwhile.
      else writing(own, () => appendFileSync(own, after.startsWith(before) ? after.slice(before.length) : after));
    }
  };
}
