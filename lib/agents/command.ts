import type { AgentEvent } from "../core/agent_event.ts";
import type { Agent, Exit } from "./agent.ts";
import { refuseUnsupported } from "./options.ts";
import { PlainText } from "./plain_text.ts";
import { failed } from "./provider_error.ts";

/** The shell's exit codes for a program that is not executable, and for one that is not there. */
const CANNOT_START: (number | null)[] = [126, 127];

/** Any shell command as an agent: the prompt goes to its standard input, and what it prints is its answer. */
export function commandAgent(command: string): Agent {
  return {
    name: "command",
    commands: ["/bin/sh"],
    install: "--agent-command needs a POSIX shell at /bin/sh.",
    permissions: "whatever the command allows",
    can: { resume: false, steer: false, usage: false, cost: "unknown", budget: false, text: true, heartbeat: false },
    stopSignal: "SIGTERM",
    refuse: (options) => refuseUnsupported("--agent-command", options, []),
    launch({ prompt }) {
      const output = new PlainText(prompt);
      return {
        args: ["-c", "--", command],
        input: prompt,
        decode: (line) => output.add(line),
        finish: (exit) => [...output.finish(), ...ending(command, exit)],
      };
    },
  };
}

// Its errors cannot be told from its prose, so nothing that it prints is ever taken for a limit.
function ending(command: string, { code, stderr }: Exit): AgentEvent[] {
  if (code === 0) return [{ type: "end" }];
  if (!CANNOT_START.includes(code)) return [];
  return failed({
    kind: "fatal",
    message: `The agent command "${command}" cannot start: ${stderr.trim() || `exit ${code}`}`,
    fix: "Check that the program in --agent-command is installed and executable.",
  });
}
