import type { Agent } from "./agent.ts";
import { refuseUnsupported } from "./options.ts";
import { PlainText } from "./plain_text.ts";

/** Any shell command as an agent: the prompt goes to its standard input, and what it prints is its answer. */
export function commandAgent(command: string): Agent {
  return {
    name: "command",
    commands: ["/bin/sh"],
    install: "--agent-command needs a POSIX shell at /bin/sh.",
    permissions: "whatever the command allows",
    state: [],
    can: { resume: false, cost: "unknown", budget: false, text: true, heartbeat: false },
    stopSignal: "SIGTERM",
    refuse: (options) =>
      options.args
        ? "--agent-arg cannot go with --agent-command. Write it into the command."
        : refuseUnsupported("--agent-command", options, []),
    launch({ prompt }) {
      const output = new PlainText(prompt);
      return {
        args: ["-c", "--", command],
        input: prompt,
        decode: (line) => output.add(line),
        // Its errors cannot be told from its prose, so nothing that it prints is ever taken for a limit.
        finish: ({ code }) => code === 0 ? [...output.finish(), { type: "end" }] : output.finish(),
      };
    },
  };
}
