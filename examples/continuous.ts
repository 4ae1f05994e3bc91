// Plans more work whenever the list runs out. It ends at a cap, or when the agent finds nothing more to do.
//
//   ralph examples/continuous.ts -c "Raise test coverage" --max-cost 10
import { generate, loop, work } from "ralph";

const taskFile = ".ralph/TODO.md";

loop({
  name: "continuous",
  taskFile,
  continuous: true,
  maxIterations: 50,

  run({ nextTodo, context }) {
    if (nextTodo) return work(`Do this task from ${taskFile}: ${nextTodo}\nTest it, tick its box, and commit.`);
    return generate(
      `Append up to five small tasks to ${taskFile} as "- [ ] " lines, or none if nothing is worth doing.
Change no code. The goal: ${context ?? "a project that is more reliable"}`,
    );
  },
});
