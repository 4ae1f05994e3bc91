import { join } from "node:path";
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { RALPH, type TestProject } from "./project.ts";
import { endServers, innerSocket, tmuxAt } from "./tmux_server.ts";
import { until } from "./until.ts";

let servers = 0;

/** A real terminal: a shell in a tmux server of its own. It ends with the test, as does any server that ralph starts. */
export class Terminal {
  private socket: string;

  constructor(private project: TestProject, { columns = 100, rows = 40, env = {} as Record<string, string> } = {}) {
    this.socket = join(project.root, `terminal-${servers++}.sock`);
    if (!project.exists(join(project.bin, "tmux"))) project.link("tmux");
    Object.assign(project.env, { TMUX_TMPDIR: project.root, LANG: "C.UTF-8" });
    const variables = Object.entries({ ...project.env, TERM: "xterm-256color", PS1: "$ ", ...env }).map((pair) =>
      pair.join("=")
    );
    const size = ["-x", String(columns), "-y", String(rows)];
    this.tmux("-f", "/dev/null", "new-session", "-d", ...size, "-c", project.dir, "env", "-i", ...variables, "/bin/sh");
    project.defer(() => endServers(project, [innerSocket(project), this.socket]));
  }

  tmux = (...args: string[]) => tmuxAt(this.project, this.socket, ...args);
  screen = () => this.tmux("capture-pane", "-p");
  /** Keys by tmux's names for them, such as Enter or C-c. */
  press = (...keys: string[]) => this.tmux("send-keys", ...keys);

  /** Types a line, and Enter. */
  type(text: string) {
    if (text) this.tmux("send-keys", "-l", "--", text);
    this.press("Enter");
  }

  /** Starts ralph. When it ends, the screen shows "exit=CODE". */
  ralph(...args: string[]) {
    this.type(`${[RALPH, ...args].map(shellQuote).join(" ")}; echo "exit=$?"`);
  }

  /** Waits for the screen to match, and returns it. */
  shows(pattern: RegExp) {
    return until(() => {
      const screen = this.screen();
      return pattern.test(screen) && screen;
    }, () => `${pattern} on the screen:\n${this.screen()}`);
  }
}
