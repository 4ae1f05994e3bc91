import { generate, loop, work } from "../api.ts";
import { planPrompt, workPrompt } from "./prompts.ts";

const taskFile = ".ralph/REFACTOR.md";

const HOW = `Refactor that one file, and touch others only where its callers must follow. Its behaviour must stay the
same: run the tests before and after, and write one first if nothing covers what you are about to move.`;

const WHAT = `Find up to ten files that are hard to read or to change: long functions, repeated logic, misleading names,
dead code. Write one task for each file: its path first, then what to improve. Leave out generated and vendored files.`;

loop({
  name: "refactor",
  taskFile,
  run: ({ nextTodo, context }) =>
    nextTodo ? work(workPrompt(taskFile, nextTodo, context, HOW)) : generate(planPrompt(taskFile, context, WHAT)),
});
