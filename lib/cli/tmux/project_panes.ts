import { basename } from "node:path";
import process from "node:process";
import { shortHash } from "../../store/project.ts";
import { selfCommand } from "../../system/self.ts";
import {
  killPane,
  openWindow,
  setSessionOptions,
  splitPane,
  taggedPanes,
  tagNewPane,
  tagPane,
} from "../../system/tmux.ts";

type Role = "loop" | "summary" | "dashboard";

const DASHBOARD_PERCENT = 55;
const SESSION_OPTIONS = {
  "mouse": "on",
  "pane-active-border-style": "fg=cyan",
  "pane-border-style": "fg=default,dim",
  "status-left": " ",
  "status-right": "#{prefix} o: other pane   #{prefix} d: detach ",
  "status-style": "bg=default,fg=default,dim",
};

/** The tmux panes that ralph has opened for one project. */
export class ProjectPanes {
  private readonly id: string;

  constructor(private readonly dir: string) {
    this.id = shortHash(dir);
  }

  find(role: Role, near?: string): string[] {
    return taggedPanes(this.tagFor(role), near);
  }

  tag(pane: string, role: Role): void {
    tagPane(pane, this.tagFor(role));
  }

  /** Starts `argv` in the project's own session, in place of what an earlier run left on the screen there. */
  openLoop(argv: string[]): string {
    const leftovers = this.find("summary");
    const session = `ralph-${basename(this.dir).replace(/[^\w-]+/g, "-").slice(0, 24)}-${this.id.slice(0, 6)}`;
    const pane = openWindow(session, argv);
    for (const leftover of leftovers) this.close(leftover);
    tagNewPane(pane, this.tagFor("loop"));
    setSessionOptions(pane, SESSION_OPTIONS);
    return pane;
  }

  /** Opens the dashboard beside a pane, unless it is there already. Returns the dashboard's pane. */
  addDashboard(pane: string): string {
    const [existing] = this.find("dashboard", pane);
    if (existing) return existing;
    // The server may have been started under another environment. These two are all that the dashboard needs.
    const env = { PATH: process.env.PATH ?? "", NO_COLOR: process.env.NO_COLOR ?? "" };
    const dashboard = splitPane(pane, DASHBOARD_PERCENT, env, [...selfCommand(), "monitor", this.dir]);
    this.tag(dashboard, "dashboard");
    return dashboard;
  }

  /** Closes a pane, and the dashboard beside it. */
  close(pane: string): void {
    [...this.find("dashboard", pane), pane].forEach(killPane);
  }

  private tagFor(role: Role): string {
    return `${role}-${this.id}`;
  }
}
