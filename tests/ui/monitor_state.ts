import { notStarted } from "../../lib/core/record/status.ts";
import { paint } from "../../lib/ui/monitor/line.ts";
import { render } from "../../lib/ui/monitor/render.ts";
import { FIRST_VIEW } from "../../lib/ui/monitor/view.ts";
import { colors } from "../../lib/ui/terminal.ts";

export const NOW = Date.parse("2031-04-02T12:00:00Z");

export const boxList = (done: number, names: string[]) =>
  names.map((description, line) => ({ line, description, depth: 0, status: line < done ? "completed" : "pending" }));

/** A run in its third iteration. */
export function snapshot({ status = {}, live = {}, ...rest } = {}) {
  return {
    now: NOW,
    dir: "/home/shop",
    boxes: boxList(1, ["Parse", "Print", "Ship"]),
    activity: ["[11:59:58] 🟢 READ src/a.ts (245 lines, ~24.5KB)"],
    errors: ["[11:59:30] CHECK make test → failed (exit 2): boom"],
    status: {
      ...notStarted("2031-04-02T11:59:00Z"),
      ...{ status: "running", pid: 42, agent: "claude", model: "opus", context_tokens: 45_230, cost_usd: 1.5 },
      ...{ calls_made_this_hour: 3, next_reset: "2031-04-02T12:10:00Z" },
      ...status,
      live: {
        ...{ title: "TASK.md", started_at: NOW - 125_000, ended_at: null, iterations: 3, max_iterations: 20 },
        ...{ max_cost: 5, check: "make test", last_check: { passed: false, at: NOW - 30_000 }, waiting: null },
        context: { estimated: false, warn_at: 70_000, rotate_at: 80_000 },
        context_history: [20_000, 81_000],
        allowances: [{ agent: "claude", window: "five_hour", used: 0.4, used_by_run: 0.1, resets_at: NOW + 7_200_000 }],
        ...live,
      },
    },
    ...rest,
  };
}

export const lines = (state, columns = 80, rows = 24, view = FIRST_VIEW, colored = false) =>
  render(state, view, { columns, rows }).lines.map((line) => paint(line, colors(colored)));

export const screen = (...args) => lines(...args).join("\n");
