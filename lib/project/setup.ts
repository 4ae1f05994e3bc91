import { join } from "node:path";
import { MINUTE } from "../core/text/duration.ts";
import { oneLine } from "../core/text/plain_text.ts";
import { UserError } from "../core/user_error.ts";
import { TEMPLATES } from "../store/templates.ts";
import { createFile } from "../system/files.ts";
import { git } from "../system/git.ts";
import { runGitCommand } from "../system/git_command.ts";
import { which } from "../system/which.ts";
import { Draft } from "./draft.ts";
import { gitKnowsUser, NO_IDENTITY } from "./identity.ts";
import agentNotes from "./templates/agent.md" with { type: "text" };

/** Contents, by their paths in the project. */
export type Files = Record<string, string | Uint8Array>;

const FOLDERS = ["specs/stdlib", "src", "examples", "logs", "docs/generated"];

const SKELETON: Files = {
  "PROMPT.md": TEMPLATES.prompt,
  "@fix_plan.md": TEMPLATES.fixPlan,
  "@AGENT.md": agentNotes,
  ...Object.fromEntries(FOLDERS.map((folder) => [`${folder}/.gitkeep`, ""])),
};

const STAND_IN_IDENTITY = ["-c", "user.name=ralph", "-c", "user.email=ralph@localhost"];

/** Returns warnings. A project is worth having even where a hook or a missing key refuses its first commit. */
async function commitAll(dir: string, signal: AbortSignal): Promise<string[]> {
  await git(dir, ["init", "--quiet"]);
  await git(dir, ["add", "--all"]);
  const knowsUser = await gitKnowsUser(dir);
  const commit = [...knowsUser ? [] : STAND_IN_IDENTITY, "commit", "--quiet", "-m", "Start the project"];
  const { exitCode, output } = await runGitCommand(commit, { cwd: dir, timeout: MINUTE, signal });
  const warnings = knowsUser ? [] : [NO_IDENTITY];
  if (exitCode !== 0) {
    warnings.push(`The files are not committed yet, since git commit failed: ${oneLine(output, 300)}`);
  }
  return warnings;
}

/** Makes a prompt project in the folder `name`, and returns warnings. `write` gives files in place of the templates. */
export async function createProject(
  name: string,
  signal: AbortSignal,
  write?: (scratch: string) => Promise<Files>,
): Promise<string[]> {
  if (!which("git")) throw new UserError("git was not found on PATH. Install it, and try again.");
  const draft = new Draft(name);
  try {
    const files = { ...SKELETON, ...await write?.(draft.scratch) };
    for (const [path, content] of Object.entries(files)) createFile(join(draft.dir, path), content);
    const warnings = await commitAll(draft.dir, signal);
    signal.throwIfAborted();
    draft.publish();
    return warnings;
  } finally {
    draft.discard();
  }
}
