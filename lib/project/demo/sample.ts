import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { writing } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { which } from "../../system/which.ts";

const TASK = `---
task: Roman numerals in plain sh
test_command: sh test.sh
---
# Roman numerals

- [ ] Write numbers as numerals
- [ ] Read numerals back as numbers
- [ ] Add a README
- [ ] Refuse what is out of range
`;

const TESTS = `# sh test.sh [GROUP] runs every test, or those of one group.
only=$1 failures=0
. ./roman.sh

expect() {
  group=$1 wanted=$2
  shift 2
  [ "\${only:-$group}" = "$group" ] || return 0
  got=$("$@" 2>&1) || got=refused
  [ "$got" = "$wanted" ] && return 0
  echo "FAIL $* gave $got"
  failures=$((failures + 1))
}

expect write IV to_roman 4
expect write MCMXCIV to_roman 1994
expect read 9 from_roman IX
expect read 2024 from_roman MMXXIV
expect range MMMCMXCIX to_roman 3999
expect range refused to_roman 0
expect range refused to_roman 4000
[ "$failures" = 0 ] && echo ok
`;

const FILES = { [TASK_FILE]: TASK, "test.sh": TESTS, "roman.sh": "# Roman numerals.\n" };

/** The sample must commit whatever the user's own git settings are, or are not. */
const GIT_SETTINGS = {
  "user.name": "ralph demo",
  "user.email": "demo@example.invalid",
  "commit.gpgSign": "false",
  "core.hooksPath": "/dev/null",
  "core.excludesFile": "/dev/null",
  "core.autocrlf": "false",
};

/** Makes the demo's project in a new temporary folder, and returns the folder. */
export async function createSample(): Promise<string> {
  if (!which("git")) throw new UserError("The demo needs git, which was not found on PATH. Install it, and try again.");
  const prefix = join(tmpdir(), "ralph-demo-");
  const dir = writing(prefix, () => mkdtempSync(prefix));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(dir, name), text);
  await git(dir, ["init", "--quiet", "--template="]);
  for (const [key, value] of Object.entries(GIT_SETTINGS)) await git(dir, ["config", key, value]);
  await git(dir, ["add", "--all"]);
  await git(dir, ["commit", "--quiet", "-m", "Describe the task"]);
  return dir;
}
