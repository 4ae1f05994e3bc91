import { AcpSession } from "./acp_session.ts";
import { type Agent, KEYCHAINS, type Launch } from "./agent.ts";
import { flag, refuseUnsupported } from "./options.ts";
import { loadPrices } from "./prices.ts";

/** An agent that speaks the Agent Client Protocol. */
interface Row extends Pick<Agent, "name" | "commands" | "install" | "state"> {
  /** These make it speak the protocol. */
  args: string[];
  login: string;
  takesModel?: boolean;
  /** It reports its own failure as a last piece of its message, which starts so. */
  errorPrefix?: string;
}

const ROWS: Row[] = [
  {
    name: "copilot",
    commands: ["copilot"],
    args: ["--acp"],
    install: "npm install -g @github/copilot",
    login: "Run `copilot login`.",
    state: [".copilot", "$COPILOT_HOME", KEYCHAINS],
    errorPrefix: "Error: ",
    takesModel: true,
  },
  {
    name: "qwen",
    commands: ["qwen"],
    args: ["--acp"],
    install: "npm install -g @qwen-code/qwen-code",
    login: "Run `qwen` and log in, or set a valid API key.",
    state: [".qwen", "$QWEN_HOME"],
    takesModel: true,
  },
];

function agentOf({ args, login, takesModel, errorPrefix, ...row }: Row): Agent {
  return {
    ...row,
    permissions: "whatever it asks for",
    // Nothing obliges one to speak while it works, and what it does without asking cannot be restricted.
    can: { resume: false, cost: "estimated", budget: false, text: false, heartbeat: false },
    prepare: loadPrices,
    stopSignal: "SIGTERM",
    refuse: (options) => refuseUnsupported(row.name, options, takesModel ? ["model"] : []),
    launch(request): Launch {
      const session = new AcpSession(request, { fix: login, variables: [] }, errorPrefix);
      return {
        args: [...args, ...flag("model", request.model)],
        input: "",
        converse: (tell) => session.converse(tell),
        cancel: () => session.cancel(),
        decode: (line) => session.hear(line),
        finish: (exit) => session.finish(exit),
      };
    },
  };
}

export const ACP_AGENTS = ROWS.map(agentOf);

/** `--agent acp:COMMAND`. Its state may be that of any agent that ralph knows. */
export const acpCommand = (command: string, state: string[]): Agent =>
  agentOf({
    name: "acp",
    commands: ["/bin/sh"],
    args: ["-c", "--", `${command} "$@"`, "sh"],
    install: "acp:COMMAND needs a POSIX shell at /bin/sh.",
    login: "Run that agent yourself, and log in.",
    state,
  });
