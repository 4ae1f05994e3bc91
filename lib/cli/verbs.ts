import { REAP_COMMAND } from "../system/self.ts";
import type { Handler, Verb } from "./command.ts";
import { DEMO_AGENT_COMMAND, DEMO_LOOP_COMMAND, PANE_COMMAND } from "./hidden_commands.ts";
import { AS_JSON, MONITOR, options, TAKES } from "./verb_options.ts";

/** A command whose handler is the export `name` of `module`. */
function verb<Name extends string>(
  usage: string,
  summary: string,
  module: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
  more: Partial<Verb> = {},
): Verb {
  return { usage, summary, hidden: usage.startsWith("__"), load: async () => (await module())[name], ...more };
}

const job = () => import("./commands/job.ts");
const task = () => import("./commands/task.ts");
const script = () => import("./commands/script.ts");
const deleting = () => import("./named/delete.ts");

function stockLoop(source: string, summary: string, load: () => Promise<unknown>): Verb {
  return { usage: source, summary, ...TAKES.script, load: async () => (await script()).stockLoop({ source, load }) };
}

const PURPOSE = "Runs a coding agent in a loop until the work is provably done.";

export const BARE = verb("ralph", PURPOSE, () => import("./commands/bare.ts"), "bare", TAKES.bare);

/** Every command, under its heading in the help. */
// deno-fmt-ignore
export const VERBS: Record<string, Verb[]> = {
  "Run": [
    verb("run [dir]", "ask a few questions, then loop", () => import("./commands/run.ts"), "run", TAKES.loop),
    verb("loop [dir]", "loop, by flags alone", () => import("./commands/loop.ts"), "loop", TAKES.loop),
    verb("once [dir]", "run one iteration", () => import("./commands/loop.ts"), "once", TAKES.once),
    verb("resume [name]", "carry on the last run with its flags, or a named loop", () => import("./commands/resume.ts"), "resume", TAKES.resume),
    verb("prove [base]", "say whether tests prove the changes since a commit, and what none runs", () => import("./commands/prove.ts"), "prove", TAKES.prove),
    verb("queue [plan...]", "run several plans, or labelled issues, each on a branch of its own", () => import("./queue/command.ts"), "queue", TAKES.queue),
    { usage: "job", summary: "share jobs among machines, through a git remote", subcommands: [
      verb("list", "name the jobs that are ready", job, "list", TAKES.jobList),
      verb("run <id>", "do one job in this clone, and push its branch", job, "run", TAKES.jobRun),
      verb("merge", "check and land the jobs that are finished", job, "merge", TAKES.jobMerge),
    ] },
  ],
  "Set up": [
    verb("plan [idea...]", "have an agent write the task, from an idea or from GitHub", () => import("./plan/plan.ts"), "plan", TAKES.plan),
    verb("init [dir]", "create .ralph/ and a task template", () => import("./commands/init.ts"), "init"),
    { usage: "task", summary: "list and change the task's boxes", subcommands: [
      verb("list", "list every box", task, "list", { ...TAKES.groups, ...options(AS_JSON) }),
      verb("next", "print the next open box as id|status|description", task, "next", TAKES.task),
      verb("add <text...>", "add a box at the end, also while a loop runs", task, "add", TAKES.task),
      verb("skip <id>", "mark a box as not to be done", task, "skip", TAKES.task),
      verb("complete <id>", "tick a box", task, "complete", TAKES.task),
      verb("incomplete <id>", "untick a box", task, "incomplete", TAKES.task),
      verb("parse", "write .ralph/tasks.yaml", task, "parse", TAKES.groups),
      verb("export", "print the list as YAML", task, "exportYaml", TAKES.groups),
      verb("accept", "agree to dropped boxes, weakened tests and changed settings", task, "accept", TAKES.task),
    ] },
    verb("doctor [dir]", "check that all is ready for a run", () => import("./commands/doctor.ts"), "doctor", TAKES.doctor),
    verb("setup <name>", "make a new project around your own PROMPT.md", () => import("./commands/setup.ts"), "setup"),
    verb("import <file> [name]", "turn a docx, pdf or text file into a new project", () => import("./commands/import.ts"), "importDocument", TAKES.import),
    verb("__extract <path>", "print a document's text for `ralph import`", () => import("./commands/import.ts"), "extract"),
  ],
  "Watch and steer": [
    verb("status [dir]", "say how the work stands", () => import("./commands/status.ts"), "status", options(AS_JSON)),
    verb("logs [dir]", "follow the activity log", () => import("./commands/logs.ts"), "logs", TAKES.logs),
    verb("report [id|dir]", "say what all runs of the task did, or show one box", () => import("./commands/report.ts"), "report", TAKES.report),
    verb("runs [dir]", "list the runs", () => import("./commands/report.ts"), "runs", options(AS_JSON)),
    verb("undo <id...>", "take back a box's changes, and reopen it", () => import("./commands/undo.ts"), "undo", TAKES.undo),
    verb("redo <id> <why...>", "reopen a box, and tell its next agent why", task, "redo", TAKES.task),
    verb("monitor [dir]", "show the live dashboard", () => import("./commands/monitor.ts"), "monitor"),
    verb("steer [text...]", "tell every agent of this task something", () => import("./commands/steer.ts"), "steer", options(["--once", "only the next agent"], ["--clear", "take back all that stands"])),
    verb("answer <id> <text...>", "answer a box's question, and unpark it", task, "answer", TAKES.task),
    verb("stop [dir]", "pause after this iteration", () => import("./commands/stop.ts"), "stop", options(["--now", "interrupt the agent, and wait until it is gone"])),
    verb("demo", "watch a scripted agent go through the real loop", () => import("./commands/demo.ts"), "demo", options(MONITOR)),
    verb("completions <shell>", "print completions for bash, zsh or fish", () => import("./commands/completions.ts"), "completions"),
    verb(`${REAP_COMMAND} <owner>`, "end what a killed ralph had started", () => import("./commands/reap.ts"), "reap"),
    verb(`${PANE_COMMAND} <file>`, "run, in a tmux pane, the command that --monitor has handed over", () => import("./tmux/pane.ts"), "pane"),
    verb(`${DEMO_LOOP_COMMAND} <dir>`, "run the demo in its sample project", () => import("./commands/demo.ts"), "demoLoop", options(MONITOR)),
    verb(`${DEMO_AGENT_COMMAND} <pace>`, "play one iteration of the demo's agent", () => import("./commands/demo_agent.ts"), "demoAgent"),
  ],
  "Named loops": [
    verb("start <name|path>", "run a named loop; a new name gets a template", () => import("./named/start.ts"), "start", TAKES.named),
    verb("ralph-stop [name]", "end the loop now, and mark it completed", () => import("./named/end.ts"), "endLoop"),
    verb("list", "show the named loops", () => import("./named/list.ts"), "list", options(["--archived", "those in the archive instead"])),
    verb("archive <name>", "move a loop to .ralph/archive/", deleting, "archive"),
    verb("clean", "delete the state of completed loops", deleting, "clean", options(["--all", "their task files too, where those are in .ralph/"])),
    verb("cancel <name>", "delete a loop's state, and keep its task file", deleting, "cancel"),
    verb("nuke", "delete all of .ralph/", deleting, "nuke", options(["-y, --yes", "do not ask"])),
    verb("integrate <agent>", "add ralph's tools and commands to an agent's chat, in this project", () => import("./named/integrate.ts"), "integrate", options(["--remove", "take them out again"])),
    verb("mcp [dir]", "serve those tools over stdio", () => import("./named/mcp.ts"), "mcp"),
  ],
  "Scripts": [
    verb("script <file> [args...]", "run a loop written in TypeScript; `script init` writes one", script, "script", { ...TAKES.script, subcommands: [
      verb("init [file]", "write a starter, by default .ralph/loop.ts, and the types for your editor", () => import("./commands/script_init.ts"), "scriptInit"),
    ] }),
    stockLoop("todo", "work through .ralph/TODO.md, and find work when it is empty", () => import("../plans/script/stock/todo.ts")),
    stockLoop("refactor", "refactor one file at a time, from .ralph/REFACTOR.md", () => import("../plans/script/stock/refactor.ts")),
    stockLoop("cleanup", "clean up toward the goal in --context, by .ralph/CLEANUP.md", () => import("../plans/script/stock/cleanup.ts")),
  ],
};
