// An agent can write to git's hooks, and to all that they run. So hooks run in the sandbox. Git itself stays outside it,
// where signing, credentials and remotes work as they do for the user.
import fs from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../core/text/plain_text.ts";
import { makeFolder, remove, writeAtomic, writing } from "./files.ts";
import { gitConfigVariable, withoutFsmonitor } from "./git_config.ts";
import { type Confinement, FIRST_INPUT } from "./sandbox/mechanisms.ts";

/** Those that a commit, a switch, a fetch or a push runs. */
const HOOKS = [
  "pre-commit",
  "prepare-commit-msg",
  "commit-msg",
  "post-commit",
  "post-checkout",
  "post-index-change",
  "pre-push",
  "pre-auto-gc",
  "reference-transaction",
];

export interface HookSandbox {
  /** Where the stand-ins for the hooks are written. */
  folder: string;
  /** For the hooks of a git that runs in `cwd`. */
  confine(cwd: string): Confinement;
}

let sandbox: HookSandbox | undefined;

/** From now on, the hooks that ralph's git runs are confined so. */
export function confineHooks(to: HookSandbox | undefined): void {
  sandbox = to;
}

/** Finds the real hook of its own name, by the config that git would have had, and runs that confined. */
function standIn({ argv, inputs = [] }: Confinement): string {
  const redirections = inputs.map((path, index) => `${FIRST_INPUT + index}< ${shellQuote(path)}`);
  return [
    "#!/bin/sh",
    `GIT_CONFIG_PARAMETERS=${shellQuote(withoutFsmonitor().GIT_CONFIG_PARAMETERS)}`,
    'hook="$(git rev-parse --git-path hooks)/${0##*/}"',
    '[ -x "$hook" ] || exit 0',
    `exec ${argv.map(shellQuote).join(" ")} /bin/sh -c 'exec "$@"' sh "$hook" "$@" ${redirections.join(" ")}\n`,
  ].join("\n");
}

/** Has `run` start git in `cwd`, with the variables that keep its hooks in the sandbox. */
export async function withConfinedHooks<Result>(
  cwd: string,
  run: (variables: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  if (!sandbox) return await run(withoutFsmonitor());
  const { folder: parent, confine } = sandbox;
  makeFolder(parent);
  const folder = writing(parent, () => fs.mkdtempSync(join(parent, "hooks-")));
  try {
    const script = standIn(confine(cwd));
    for (const hook of HOOKS) writeAtomic(join(folder, hook), script, 0o700);
    return await run(gitConfigVariable("core.hooksPath", folder, withoutFsmonitor()));
  } finally {
    remove(folder);
  }
}
