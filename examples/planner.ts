// A strong model writes the plan, and the default model carries it out.
//
//   ralph examples/planner.ts -c "Add CSV export"    plans, then stops for your review
//   ralph examples/planner.ts                        does the work
import { generate, loop, work } from "ralph";

const taskFile = ".ralph/TODO.md";

loop({
  name: "planner",
  taskFile,

  run({ nextTodo, context }) {
    if (nextTodo) return work(`Do this task from ${taskFile}: ${nextTodo}\nTest it, tick its box, and commit.`);
    return generate(
      `Study the project, and plan this: ${context ?? "its most useful next step"}
Append the steps to ${taskFile} as "- [ ] " lines, in order, each small enough for one commit. Change no code.`,
      { model: "claude-opus-4-5", thinking: "high", timeout: "15m" },
    );
  },
});
