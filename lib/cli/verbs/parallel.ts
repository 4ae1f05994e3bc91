import type { SettingName } from "../../store/settings_table.ts";
import type { Verb } from "../command.ts";
import { AS_JSON, settingsOn } from "./run_options.ts";

const WHICH_JOBS: SettingName[] = ["taskFile", "branch", "defaultGroup"];

/** `job merge` takes them too, since a repair is an agent's work. */
const FOR_A_JOB: SettingName[] = [
  ...WHICH_JOBS,
  "setup",
  "autoCommit",
  ...settingsOn("Agent", "Done", "Limits", "Output", "Tuning").filter((name) =>
    !["continue", "checkEach", "droppedBoxes", "sessionExpiry"].includes(name)
  ),
];

export const PARALLEL: Verb[] = [{
  usage: "job",
  summary: "share jobs among machines, through a git remote",
  subcommands: [
    {
      usage: "list",
      summary: "name the jobs of the next group",
      options: [AS_JSON],
      settings: WHICH_JOBS,
      load: async () => (await import("../commands/job.ts")).list,
    },
    {
      usage: "run <id>",
      summary: "do one job in this clone, and push its branch",
      settings: FOR_A_JOB,
      load: async () => (await import("../commands/job.ts")).run,
    },
    {
      usage: "merge",
      summary: "check and land the jobs that are finished",
      settings: [...FOR_A_JOB, "pr"],
      load: async () => (await import("../commands/job.ts")).merge,
    },
  ],
}];
