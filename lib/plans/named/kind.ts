import { NAMED_DEFAULTS } from "../../store/kind_defaults.ts";
import { type NamedLoop, taskFileOf } from "../../store/named/loops.ts";
import { NOTES } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import type { Settings } from "../../store/settings_table.ts";
import { createMemoryFiles } from "../../store/templates.ts";
import type { WorkKind } from "../kind.ts";
import { CHAT_RULES, closingRules, commitStep, fill } from "../prompt_text.ts";
import reflectionTemplate from "../prompts/named_reflection.md" with { type: "text" };
import { FRESH_AGENT, taskBrief, type TaskWording } from "../task.ts";

const SAME_AGENT = "You do the iterations of a loop yourself, in this conversation.";

/** Reflection opens the iteration that follows each `reflectEvery` iterations. */
const reflects = (iteration: number, { reflectEvery, useSubagents }: Settings): boolean =>
  !useSubagents && reflectEvery > 0 && iteration > 1 && (iteration - 1) % reflectEvery === 0;

/** A named loop. `inChat` is for an agent that calls ralph's tools, rather than one that ralph starts. */
export function namedKind({ dir, repo }: Project, loop: NamedLoop, inChat = false): WorkKind {
  const { name, taskFile } = loop;

  function wording(settings: Settings): TaskWording {
    // `loop.iteration` goes up as each one starts, so it counts earlier runs and other boxes' agents too.
    const iteration = loop.iteration + 1;
    const reflection = reflects(iteration, settings)
      ? [fill(reflectionTemplate, { taskFile, iteration: `${iteration}` })]
      : [];
    return {
      setting: inChat ? SAME_AGENT : FRESH_AGENT,
      notes: "under Notes in the task file",
      finish: repo
        ? commitStep([taskFile, ...NOTES])
        : "Leave your work in the files: there is no git repository here.",
      rules: inChat ? CHAT_RULES : closingRules(dir, taskFile, true),
      state: [`This is iteration ${iteration} of the loop "${name}".`, ...reflection],
    };
  }

  return {
    title: name,
    taskFile: taskFileOf(dir, loop),
    byBox: true,
    defaults: NAMED_DEFAULTS,
    createFiles: () => createMemoryFiles(dir),
    plan: (settings) => async (now) => ({
      ...await taskBrief(dir, taskFile, now, wording(settings)),
      options: { subagent: chosenSubagent(settings) },
    }),
  };
}

/** The agent definition to run as. "default" is the ordinary agent. */
export const chosenSubagent = ({ useSubagents, subagentAgent }: Settings): string | undefined =>
  useSubagents && subagentAgent !== "default" ? subagentAgent : undefined;
