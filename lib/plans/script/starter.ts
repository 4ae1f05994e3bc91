/// <reference path="./ralph.d.ts" />
import { generate, loop, work } from "ralph";

const taskFile = ".ralph/TODO.md";

loop({
  taskFile,
  timeout: "10m",

  // Called before each iteration. Return work(), generate() or halt().
  run({ nextTodo, context }) {
    if (nextTodo) {
      return work(`Do this task from ${taskFile}: ${nextTodo}\nTest it, change its [ ] to [x], and commit.`);
    }
    const goal = context ?? "whatever would improve this project most";
    return generate(`Add a few small tasks to ${taskFile}, each as a "- [ ] " line. Change no code. Goal: ${goal}`);
  },
});
