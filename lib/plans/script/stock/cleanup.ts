import { generate, loop, work } from "../api.ts";
import { planPrompt, workPrompt } from "./prompts.ts";

const taskFile = ".ralph/CLEANUP.md";

const HOW = `Make that clean-up and no other. Before you remove anything, search for what still uses it. Run the tests
afterwards.`;

const WHAT = `Search the whole project for every place that the goal applies to, and group those places into tasks by
file or folder. Add nothing that the goal does not ask for.`;

loop({
  name: "cleanup",
  taskFile,
  run({ nextTodo, context }) {
    if (nextTodo) return work(workPrompt(taskFile, nextTodo, context, HOW));
    if (context) return generate(planPrompt(taskFile, context, WHAT));
    throw new Error(`${taskFile} has no open box. Say what to clean up, as in --context "Remove unused exports".`);
  },
});
