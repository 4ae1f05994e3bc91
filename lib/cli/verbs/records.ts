import { REAP_COMMAND } from "../../system/self.ts";
import type { Verb } from "../command.ts";
import { AS_JSON } from "./run_options.ts";

export const RECORDS: Verb[] = [
  {
    usage: "status [dir]",
    summary: "say how the work stands",
    options: [AS_JSON],
    load: async () => (await import("../commands/status.ts")).status,
  },
  {
    usage: "logs [dir]",
    summary: "follow the activity log",
    options: [
      ["--errors", "the error log instead"],
      ["-n, --lines <n>", "start with this many lines (default: 20)"],
      ["--no-follow", "print them and exit"],
    ],
    load: async () => (await import("../commands/logs.ts")).logs,
  },
  {
    usage: "report [dir]",
    summary: "print the last run's receipt",
    options: [AS_JSON, ["--run <id>", "that of an earlier run, by its folder in .ralph/runs"]],
    load: async () => (await import("../commands/report.ts")).report,
  },
  {
    usage: `${REAP_COMMAND} <owner>`,
    summary: "end what a killed ralph had started",
    hidden: true,
    load: async () => (await import("../commands/reap.ts")).reap,
  },
];
