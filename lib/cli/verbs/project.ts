import type { Verb } from "../command.ts";
import { AS_JSON, settingsOn } from "./run_options.ts";

type TaskHandler = keyof typeof import("../commands/task.ts");

const taskVerb = (usage: string, summary: string, handler: TaskHandler, more: Partial<Verb> = {}): Verb => ({
  usage,
  summary,
  settings: settingsOn("Work"),
  load: async () => (await import("../commands/task.ts"))[handler],
  ...more,
});

const withGroups: Partial<Verb> = { settings: [...settingsOn("Work"), "defaultGroup"] };

export const PROJECT: Verb[] = [
  {
    usage: "init [dir]",
    summary: "create .ralph/ and a task template",
    load: async () => (await import("../commands/init.ts")).init,
  },
  {
    usage: "task",
    summary: "list, tick and accept the task's boxes",
    subcommands: [
      taskVerb("list", "list every box", "list", { ...withGroups, options: [AS_JSON] }),
      taskVerb("next", "print the next open box as id|status|description", "next"),
      taskVerb("complete <id>", "tick a box", "complete"),
      taskVerb("incomplete <id>", "untick a box", "incomplete"),
      taskVerb("parse", "write .ralph/tasks.yaml", "parse", withGroups),
      taskVerb("export", "print the list as YAML", "exportYaml", withGroups),
      taskVerb("accept", "agree to dropped boxes, weakened tests and a changed check", "accept"),
    ],
  },
  {
    usage: "doctor [dir]",
    summary: "check that all is ready for a run",
    settings: [...settingsOn("Work"), "agent", "agentCommand", "check"],
    load: async () => (await import("../commands/doctor.ts")).doctor,
  },
];
