import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { Terminal } from "../support/terminal.ts";

const SHELLS = {
  bash: ["bash --norc", ""],
  zsh: ["zsh -f", "autoload compinit; compinit -D -u; "],
  fish: ["fish --no-config", ""],
};

/** What is typed, and what Tab makes of it. */
const CASES = [
  ["ralph moni", "ralph monitor"],
  ["ralph --max-co", "ralph --max-cost"],
  ["ralph task inc", "ralph task incomplete"],
  ["ralph task list --js", "ralph task list --json"],
  ["ralph loop --rotate-t", "ralph loop --rotate-threshold"],
  ["ralph loop --agent cod", "ralph loop --agent codex"],
  ["ralph loop --on-limit=wa", "ralph loop --on-limit=wait"],
  ["ralph --task RALPH_T", "ralph --task RALPH_TASK.md"],
  ["ralph script RALPH_T", "ralph script RALPH_TASK.md"],
  ["ralph completions fi", "ralph completions fish"],
];

for (const [shell, [start, setUp]] of Object.entries(SHELLS)) {
  scenario(`${shell} completes commands, flags, choices and files`, async (project) => {
    project.link(shell);
    project.program("ralph", "#!/bin/sh\n");
    const { stdout } = await project.ralph(0, ["completions", shell]);
    assert.doesNotMatch(stdout, /__(pane|reap|demo)/);
    project.write({ "RALPH_TASK.md": "", "script": stdout });
    const terminal = new Terminal(project);
    terminal.type(start);
    terminal.type(`${setUp}source ./script; echo loaded=$(echo yes)`);
    await terminal.shows(/loaded=yes/);
    for (const [typed, completed] of CASES) {
      terminal.tmux("send-keys", "-l", typed);
      terminal.press("Tab", "@");
      await terminal.shows(new RegExp(`${completed} ?@`));
      terminal.press("C-u");
    }
  });
}

scenario("an unknown shell is refused", async (project) => {
  assert.match((await project.ralph(2, ["completions", "bsh"])).stderr, /"bsh".*bash, zsh or fish/);
});
