import { relative } from "node:path";
import { decodeText } from "../core/text/text_file.ts";
import { UserError } from "../core/user_error.ts";
import { type FoundWork, isAtRoot } from "../store/find_work.ts";
import { PROMPT_DEFAULTS } from "../store/kind_defaults.ts";
import { readBytes } from "../system/files.ts";
import type { WorkKind } from "./kind.ts";
import { closingRules } from "./prompt_text.ts";

/** A project that is driven by the user's own prompt. */
export function promptKind(dir: string, work: Required<FoundWork>): WorkKind {
  const { promptFile, taskFile } = work;
  const readPrompt = (): string => {
    const bytes = readBytes(promptFile);
    if (!bytes) throw new UserError(`${relative(dir, promptFile)} is gone. Put it back, and run ralph again.`);
    return `${decodeText(bytes).trimEnd()}\n\n${closingRules(dir, relative(dir, taskFile))}`;
  };
  return {
    title: relative(dir, promptFile),
    taskFile,
    promptFile,
    optionalSections: true,
    atRoot: isAtRoot(dir, work),
    defaults: PROMPT_DEFAULTS,
    defaultTools: (agent, check) => agent.promptTools?.(check),
    traits: ({ maxDoneSignals }) => ({ lastingCircuit: true, claimsToFinish: maxDoneSignals }),
    plan: () => () => ({ kind: "work", prompt: readPrompt() }),
  };
}
