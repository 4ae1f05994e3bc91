import type { Project } from "../../store/project.ts";
import { RunConsole } from "../run_console.ts";
import { type Controls, Dashboard } from "./dashboard.ts";

export type RunView = Pick<RunConsole, "listen" | "suspend" | "close">;

/** Shows a run as the dashboard, in the loop's own terminal. When the user quits that, the console takes over. */
export class RunDashboard implements RunView {
  private dashboard: Dashboard;
  private console?: RunConsole;

  constructor(
    private readonly project: Project,
    private readonly controls: Omit<Controls, "quit">,
    private readonly verbose: boolean,
    note: string,
  ) {
    this.dashboard = this.open(note);
  }

  listen: RunView["listen"] = (...event) => this.console?.listen(...event);

  async suspend<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    if (this.console) return await this.console.suspend(ask);
    this.dashboard.close();
    try {
      return await ask();
    } finally {
      this.dashboard = this.open();
    }
  }

  close(): void {
    this.dashboard.close();
    this.console?.close();
  }

  private open(note?: string): Dashboard {
    const quit = (): void => {
      this.dashboard.close();
      this.console = new RunConsole(this.verbose);
    };
    return new Dashboard(this.project, { ...this.controls, quit }, note);
  }
}
