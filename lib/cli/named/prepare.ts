import process from "node:process";
import { plural } from "../../core/text/format.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { didYouMean } from "../../core/text/suggest.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import { chosenSubagent, namedKind } from "../../plans/named/kind.ts";
import { keptFlags } from "../../store/named/kept_flags.ts";
import type { NamedLoop } from "../../store/named/loops.ts";
import { assertHasTask } from "../../store/named/target.ts";
import type { Project } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import type { Settings } from "../../store/settings_table.ts";
import type { Call } from "../command.ts";
import { asArguments } from "../setting_options.ts";
import { prepare, type Prepared } from "../start/prepare.ts";

/** Claude Code takes a name that it does not know without a word, so ralph asks first. */
function assertKnownSubagent({ spec: { project, config, agents } }: Prepared): void {
  const subagent = chosenSubagent(config.settings);
  if (subagent === undefined) return;
  for (const { agent } of agents) {
    const known = ["default", ...agent.subagents?.(project.dir, process.env) ?? []];
    if (known.includes(subagent)) continue;
    throw new UsageError(
      `${agent.name} has no subagent "${subagent}".${didYouMean(subagent, known)} Use one of: ${known.join(", ")}.`,
    );
  }
}

function vetSubagents({ flags }: Call, prepared: Prepared, { taskFile }: NamedLoop): void {
  const { useSubagents, itemsPerIteration, reflectEvery } = prepared.spec.config.settings;
  if (!useSubagents) {
    if ((flags.subagentAgent ?? "default") === "default") return;
    throw new UsageError("--subagent-agent needs --use-subagents.");
  }
  if (flags.continue) throw new UsageError("--continue cannot go with --use-subagents, whose agents are all fresh.");
  assertKnownSubagent(prepared);
  if (prepared.preview.boxes.length === 0) {
    throw new UserError(`Subagents take one box each, and ${taskFile} has none. Add lines such as "- [ ] A step".`);
  }
  if (itemsPerIteration > 0 || reflectEvery > 0) {
    prepared.warnings.push("Each subagent does one box, so pacing and reflection are off in this run.");
  }
}

function termsOf({ name, iteration }: NamedLoop, settings: Settings, kept: Flags): Record<string, string> {
  const { useSubagents, subagentAgent, itemsPerIteration, reflectEvery } = settings;
  const pace = useSubagents ? [`a fresh agent (${subagentAgent}) for each box`] : [
    itemsPerIteration > 0 && `${plural(itemsPerIteration, "box", "boxes")} an iteration`,
    reflectEvery > 0 && `reflection after every ${plural(reflectEvery, "iteration")}`,
  ];
  return {
    Loop: [name, iteration > 0 && `${plural(iteration, "iteration")} so far`, ...pace].filter(Boolean).join(", "),
    Kept: asArguments(kept).map(shellQuote).join(" "),
  };
}

/** Like `prepare`, with the flags that the loop has kept.  */
export async function prepareNamed(
  call: Call,
  project: Project,
  loop: NamedLoop,
  worker?: string,
): Promise<Prepared> {
  assertHasTask(project.dir, loop);
  const kept = Object.fromEntries(Object.entries(keptFlags(loop)).filter(([name]) => !(name in call.flags)));
  const flags = { ...call.flags, ...kept };
  const prepared = await prepare({ ...call, flags }, project, namedKind(project, loop), worker);
  vetSubagents(call, prepared, loop);
  return { ...prepared, terms: termsOf(loop, prepared.spec.config.settings, kept) };
}
