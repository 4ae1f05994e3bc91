import type { Box } from "../../core/tasks/box.ts";
import { selectBoxes } from "../../core/tasks/select_box.ts";
import { plural } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { PlanState } from "../../engine/loop/work.ts";
import { NAMED_DEFAULTS } from "../../store/kind_defaults.ts";
import { type NamedLoop, taskFileOf } from "../../store/named/loops.ts";
import type { Project } from "../../store/project.ts";
import type { Settings } from "../../store/settings_table.ts";
import { createMemoryFiles } from "../../store/templates.ts";
import type { WorkKind } from "../kind.ts";
import { CHAT_RULES, closingRules, COMMIT_STEP, fill, verifyStep } from "../prompt_text.ts";
import template from "../prompts/named.md" with { type: "text" };
import reflectionTemplate from "../prompts/named_reflection.md" with { type: "text" };

const FRESH_AGENT = "You have no memory of the iterations before, and the next will have none of you: only\n" +
  "files carry over. Nobody is watching, so decide for yourself rather than ask.";
const SAME_AGENT = "You do its iterations yourself, in this conversation.";

const cite = ({ line, description }: Box): string => `(line ${line}): ${oneLine(description, 1000)}`;

function focus(boxes: Box[], { itemsPerIteration, useSubagents }: Settings): string {
  const open = selectBoxes(boxes);
  if (boxes.length === 0 && !useSubagents) return "Work on the task.";
  if (open.length === 0) return "No box is open, yet the work is not done: mend what ralph's notes name.";
  if (useSubagents) return `Work on this one box, and leave the others to other agents ${cite(open[0])}`;
  if (itemsPerIteration === 0) return `Work through the open boxes, starting with the next ${cite(open[0])}`;
  const share = open.slice(0, itemsPerIteration);
  const list = share.map((box) => `\n   - ${cite(box)}`).join("");
  return `Work on ${plural(share.length, "box", "boxes")} and no more in this iteration:${list}`;
}

/** Reflection opens the iteration that follows each `reflectEvery` iterations. */
const reflects = (iteration: number, { reflectEvery, useSubagents }: Settings): boolean =>
  !useSubagents && reflectEvery > 0 && iteration > 1 && (iteration - 1) % reflectEvery === 0;

/** A named loop. `inChat` is for an agent that calls ralph's tools, rather than one that ralph starts. */
export function namedKind({ dir, repo }: Project, loop: NamedLoop, inChat = false): WorkKind {
  const { name, taskFile } = loop;

  function promptFor(state: PlanState, settings: Settings): string {
    // `loop.iteration` goes up as each one starts, so it counts earlier runs and other boxes' agents too.
    const iteration = loop.iteration + 1;
    const facts = { name, taskFile, iteration: String(iteration) };
    return fill(template, {
      ...facts,
      setting: inChat ? SAME_AGENT : FRESH_AGENT,
      reflection: reflects(iteration, settings) ? `\n${fill(reflectionTemplate, facts)}\n` : "",
      focus: focus(state.boxes, settings),
      verify: verifyStep(state.check),
      finish: repo ? COMMIT_STEP : "Leave your work in the files: there is no git repository here.",
      rules: inChat ? CHAT_RULES : closingRules(taskFile),
    });
  }

  return {
    title: name,
    taskFile: taskFileOf(dir, loop),
    defaults: NAMED_DEFAULTS,
    createFiles: () => createMemoryFiles(dir),
    plan: (settings) => (state) => ({
      kind: "work",
      prompt: promptFor(state, settings),
      options: { subagent: chosenSubagent(settings) },
    }),
  };
}

/** The agent definition to run as. "default" is the ordinary agent. */
export const chosenSubagent = ({ useSubagents, subagentAgent }: Settings): string | undefined =>
  useSubagents && subagentAgent !== "default" ? subagentAgent : undefined;
