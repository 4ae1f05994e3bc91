import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { writing } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { which } from "../../system/which.ts";

const TASK = `---
task: scripted demo
test_command: sh test.sh
---
# Roman numerals

- [ ] Write numbers as numerals <!-- id: write -->
- [ ] Read numerals back as numbers <!-- id: read -->
- [ ] Refuse what is out of range <!-- id: range --> <!-- check: sh test_range.sh -->
- [ ] Add a README <!-- id: readme -->
- [ ] Take a last look <!-- id: look --> <!-- final -->
`;

const TESTS = `. ./roman.sh

expect() {
  wanted=$1
  shift
  got=$("$@" 2>&1) || got=refused
  [ "$got" = "$wanted" ] || { echo "FAIL $* gave $got"; exit 1; }
}

`;

const RANGE_TESTS = `. ./test.sh

expect MMMCMXCIX to_roman 3999
expect refused to_roman 4000
expect refused to_roman 0
`;

const FILES = { [TASK_FILE]: TASK, "test.sh": TESTS, "test_range.sh": RANGE_TESTS, "roman.sh": "# Roman numerals.\n" };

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
