import { generate, loop, work } from "../api.ts";
import { planPrompt, workPrompt } from "./prompts.ts";

const taskFile = ".ralph/TODO.md";

const HOW = `Follow the project's conventions, and test what you change. If you come upon other work that is needed, add
a box for it and leave it to the next agent.`;

const WHAT = `Read the README, the recent commits and the code. Choose up to ten tasks that serve the user's goal, if
there is one. Otherwise put bugs first, then unfinished features, then missing tests.`;

loop({
  name: "todo",
  taskFile,
  run: ({ nextTodo, context }) =>
    nextTodo ? work(workPrompt(taskFile, nextTodo, context, HOW)) : generate(planPrompt(taskFile, context, WHAT)),
});
