import { Buffer } from "node:buffer";
import pLimit from "p-limit";
import { isOpen } from "../../core/tasks/box.ts";
import { parseTaskFile } from "../../core/tasks/task_file.ts";
import { UserError } from "../../core/user_error.ts";
import { reopenIteration } from "../../engine/workspace/stored_task.ts";
import { ChatLoop, type HandIn, type Turn } from "../../plans/named/chat.ts";
import { lastRunFile } from "../../store/last_run.ts";
import { archiveLoop } from "../../store/named/cleanup.ts";
import { keeping, keptFlags } from "../../store/named/kept_flags.ts";
import { type NamedLoop, newLoop, readLoop, readLoops, taskFileOf } from "../../store/named/loops.ts";
import { assertFreeName } from "../../store/named/names.ts";
import { assertNotLive, hasTask, loopByTarget } from "../../store/named/target.ts";
import type { Project } from "../../store/project.ts";
import { assertNoLoop } from "../../store/run_lock.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { describeProblem, readTaskFile } from "../../store/task_file.ts";
import { remove, writeAtomic } from "../../system/files.ts";
import { renderReport } from "../../ui/report/text.ts";
import { colors, complain } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { detach } from "../start/detach.ts";
import { openForRun, type Prepared } from "../start/prepare.ts";
import { prepareNamed } from "./prepare.ts";

export interface StartRequest extends Flags {
  name: string;
  taskContent?: string;
}

function describe(turn: Turn, { name }: NamedLoop): string {
  if ("prompt" in turn) return turn.prompt;
  const report = renderReport(turn.report, "summary", colors(false));
  const ifAsked = turn.stop.status === "completed"
    ? ""
    : ` If they ask you to carry on, call ralph_start with the name "${name}" alone.`;
  return `${report}\n\nThe loop has ended: do not call ralph_done again. Tell the user how it ended, and leave the next step to them.${ifAsked}`;
}

/** Writes a new loop's task. Only a loop that is truly finished makes way, and it goes to the archive. */
function writeTask(dir: string, name: string, content: string): NamedLoop {
  assertFreeName(name);
  const loop = newLoop(name);
  const { refusal } = parseTaskFile(loop.taskFile, Buffer.from(content));
  if (refusal) throw new UserError(describeProblem("taskContent", refusal));
  const old = readLoop(dir, name);
  const finished = old?.status === "completed" && !readTaskFile(taskFileOf(dir, old)).boxes.some(isOpen);
  if (finished) archiveLoop(dir, old);
  if ((old && !finished) || hasTask(dir, loop)) {
    throw new UserError(
      `"${name}" has unfinished work in ${(old ?? loop).taskFile}, which is never overwritten. ` +
        "Leave out taskContent to carry on with it, or choose another name.",
    );
  }
  writeAtomic(taskFileOf(dir, loop), `${content}\n`);
  return loop;
}

/** The loop of one chat. Its calls are served one at a time. */
export class McpSession {
  private chat?: ChatLoop;
  private readonly inTurn = pLimit(1);

  /** `call.signal` aborts when the chat is gone. */
  constructor(private readonly call: Call, private readonly dir: string) {}

  start(request: StartRequest): Promise<string> {
    return this.inTurn(() => this.startLoop(request));
  }

  done(words: HandIn): Promise<string> {
    return this.inTurn(() => this.endIteration(words));
  }

  /** Waits until the run has let go of the project. */
  async closed(): Promise<void> {
    await this.inTurn(async () => await this.chat?.ended);
  }

  private async startLoop({ name, taskContent, ...flags }: StartRequest): Promise<string> {
    const project = await openForRun(this.call, this.dir);
    if (this.chat && !this.chat.isOver) {
      throw new UserError(`"${this.chat.loop.name}" is already active here. Go on with it, and call ralph_done.`);
    }
    if (taskContent === undefined) assertNotLive(this.dir, newLoop(name));
    assertNoLoop(project);
    if (taskContent === undefined) {
      return await this.begin(project, loopByTarget(this.dir, name, complain), name, flags);
    }

    const loop = writeTask(this.dir, name, taskContent);
    try {
      return await this.begin(project, loop, name, flags);
    } catch (error) {
      // The agent will fix its call and send the task again.
      if (!readLoop(this.dir, name)) remove(taskFileOf(this.dir, loop));
      throw error;
    }
  }

  private async endIteration(words: HandIn): Promise<string> {
    const left = this.chat?.isOver === false
      ? undefined
      : readLoops(this.dir).find(({ inChatSince }) => inChatSince !== undefined);
    if (left) await this.pickUp(left);
    if (!this.chat) throw new UserError("No loop is under way in this chat. Call ralph_start first.");
    return describe(await this.chat.handIn(words), this.chat.loop);
  }

  private async begin(project: Project, loop: NamedLoop, target: string, flags: Flags): Promise<string> {
    const prepared = await this.prepare(project, loop, flags);
    const { warnings, preview, spec: { config: { settings } } } = prepared;
    if (settings.useSubagents) {
      const { message, end } = await detach(project, { command: "start", args: [target], flags });
      if (end?.exitCode) throw new UserError(message);
      return [...warnings, message, "Its own agents do the work: do not call ralph_done. ralph_status shows progress."]
        .join("\n");
    }
    const turn = await this.open(prepared, { ...keeping(loop, flags), inChatSince: undefined });
    const unverified = preview.check ? [] : ["There is no check, so done will not be verified."];
    return [...warnings, ...unverified, describe(turn, loop)].join("\n\n");
  }

  private async pickUp(loop: NamedLoop): Promise<void> {
    const project = await openForRun(this.call, this.dir);
    assertNoLoop(project);
    const prepared = await this.prepare(project, loop, {});
    // The agent has worked on since the last server let go.
    reopenIteration(project, prepared.spec.taskFile);
    await this.open(prepared, loop);
  }

  /** The user's own chat is never moved to another branch. */
  private prepare(project: Project, loop: NamedLoop, flags: Flags): Promise<Prepared> {
    const useSubagents = flags.useSubagents ?? keptFlags(loop).useSubagents ?? false;
    const call = { ...this.call, flags: { ...flags, useSubagents, branch: null, pr: false } };
    return prepareNamed(call, project, loop, useSubagents ? undefined : "chat");
  }

  private open({ spec }: Prepared, loop: NamedLoop): Promise<Turn> {
    lastRunFile(spec.project).write({ command: "start", args: [loop.name], flags: {} });
    this.chat = new ChatLoop(spec, loop, this.call.signal);
    return this.chat.current();
  }
}
