// A supervisor with logic of its own: every 6 commits it runs a command, and calls an agent only if that fails.
//
//   ralph examples/supervisor.ts
import { halt, loop, runCommand, runPi, work } from "ralph";

const taskFile = ".ralph/TODO.md";

loop({
  name: "supervised",
  taskFile,

  supervisor: {
    every: 6,
    async run({ commits }) {
      const tests = await runCommand(["make", "test"], { timeout: "10m" });
      if (tests.exitCode === 0) return console.log(`The tests pass after ${commits} commits.`);
      await runPi(
        `\`make test\` fails. Find the commit that broke it, and put a "- [ ] " line for the repair at the top of
${taskFile}. Change no code. Its output ended:\n\n${tests.output}`,
        { thinking: "high" },
      );
    },
  },

  run({ nextTodo }) {
    if (!nextTodo) return halt(`${taskFile} has no open box.`);
    return work(`Do this task from ${taskFile}: ${nextTodo}\nTest it, tick its box, and commit.`);
  },
});
