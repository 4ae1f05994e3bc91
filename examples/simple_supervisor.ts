// A supervisor made from a prompt: every 4 commits, a second agent reviews them.
//
//   ralph examples/simple_supervisor.ts
import { halt, loop, supervisor, work } from "ralph";

const taskFile = ".ralph/TODO.md";

loop({
  name: "reviewed",
  taskFile,

  supervisor: supervisor(
    `Review the last few commits. For each bug or missing test, add a "- [ ] " line to ${taskFile}. Change no code.`,
    { every: 4, thinking: "high" },
  ),

  run({ nextTodo }) {
    if (!nextTodo) return halt(`${taskFile} has no open box.`);
    return work(`Do this task from ${taskFile}: ${nextTodo}\nTest it, tick its box, and commit.`);
  },
});
