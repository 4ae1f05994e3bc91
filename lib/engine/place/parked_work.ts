// What becomes of a parked box's work in the user's checkout, so that the next box neither suffers from it nor commits it.
import { isOnEvidence, type Span } from "../../core/loop/proof.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, namesOfBox, quoteTitle } from "../../core/tasks/box.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { StoppedError } from "../../system/deadline.ts";
import { type Versions, withoutStep } from "../checkpoint/reversal.ts";
import { committedPart } from "../checkpoint/take_back_steps.ts";
import type { BoxChange, BoxFiles } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { openSpansOf } from "./open_spans.ts";
import type { CheckPasses } from "./place.ts";
import { takeBack } from "./take_back.ts";

const FILES_NAMED = 100;

export class ParkedWork {
  private readonly spans: Span[];

  constructor(
    private readonly workspace: Workspace,
    private readonly files: BoxFiles,
    private readonly box: Box,
    private readonly emit: Emit,
  ) {
    this.spans = openSpansOf(workspace, [box]).filter(({ afterCrash }) => !afterCrash);
  }

  /** Takes the work out of the way as far as it may, and names what stays uncommitted. */
  async putAway(hasBrokenCheck: boolean, checkPasses: CheckPasses): Promise<void> {
    const { workspace, box, emit, spans } = this;
    const wasGreen = workspace.lastCheck?.passed === true;
    await workspace.look();
    let isTakenOut = false;
    try {
      // The box's commits may have passed the check only with its uncommitted work.
      const isInTheWay = hasBrokenCheck || (await this.setAsideUncommitted() && wasGreen && !await checkPasses());
      if (isInTheWay) isTakenOut = await this.takeOut(checkPasses);
    } catch (error) {
      // No box may be worked on while the files are halfway there.
      const isHalfDone = workspace.record.state.takeBack !== undefined;
      if (isHalfDone || !(error instanceof UserError) || error instanceof StoppedError) throw error;
      const though = hasBrokenCheck ? ", though it broke the check" : "";
      emit(notice("warn", "REVERTED", `nothing of ${quoteTitle(box)}${though}: ${error.message}`));
    }
    const left = (await this.uncommittedPart(await this.changeIn(spans.length))).map(({ path }) => path);
    workspace.unclear.add(left);
    workspace.save();
    const closed = isTakenOut ? openSpansOf(workspace, [box]) : [];
    emit({ type: "put_away", key: box.key, ...namesOfBox(box), left: left.slice(0, FILES_NAMED), closed });
  }

  /** What is the agent's on evidence, with all that it probably did in the first `count` iterations. */
  private changeIn(count: number): Promise<BoxChange> {
    const whole = new Set(this.spans.slice(0, count));
    return this.files.changeOf(
      [this.box],
      this.spans,
      (_, path, span) => !whole.has(span) && !isOnEvidence(span, path),
    );
  }

  /** The files of a change as they would be with only its committed part. */
  private async uncommittedPart({ files, spans }: BoxChange): Promise<Versions[]> {
    const { site } = this.files;
    const { head, inRepo } = this.workspace.snapshot;
    const dirty = files.filter(({ path }) => inRepo.has(path));
    if (!head || dirty.length === 0) return dirty;
    const committed = await committedPart(site, spans, new Set(dirty.map(({ path }) => path)), head);
    const part: Versions[] = [];
    for (const file of dirty.filter(({ path }) => !committed.conflicts.includes(path))) {
      const inHead = committed.files.find(({ path }) => path === file.path);
      const without = inHead ? await withoutStep(site, file.without, inHead.now, inHead.without) : file.without;
      if (without && without !== file.now) part.push({ ...file, without });
    }
    return part;
  }

  /** Returns whether there was anything to set aside. */
  private async setAsideUncommitted(): Promise<boolean> {
    const change = await this.changeIn(0);
    const files = (await this.uncommittedPart(change)).filter(({ path }) => !change.conflicts.includes(path));
    if (files.length > 0) await this.takeBack("parked", { ...change, files }, "Its box was parked.");
    return files.length > 0;
  }

  /** A change that is only probably the agent's goes only while the check fails, the oldest first. */
  private async takeOut(checkPasses: CheckPasses): Promise<boolean> {
    let isTakenOut = false;
    let conflicts: string[] = [];
    for (let count = 0; count <= this.spans.length; count++) {
      if (this.spans[count - 1]?.onEvidence === "all") continue;
      if (isTakenOut && await checkPasses()) return true;
      const change = await this.changeIn(count);
      conflicts = change.conflicts;
      if (conflicts.length > 0 || change.files.length === 0) continue;
      await this.takeBack("broke_check", change, "It broke the check.");
      isTakenOut = true;
    }
    if (conflicts.length > 0) throw new UserError(`other work is mixed with it in ${listSome(conflicts)}`);
    if (!isTakenOut) throw new UserError("no change is known to be its agent's");
    return true;
  }

  private async takeBack(cause: "parked" | "broke_check", change: BoxChange, why: string): Promise<void> {
    const { workspace, workspace: { snapshot: { operation } }, box, spans } = this;
    if (operation) throw new UserError(`a ${operation.name} is under way`);
    if (!spans.every(({ branch }) => workspace.carriesOn(branch))) {
      throw new UserError("the checkout has changed branch since the work began");
    }
    const message = `${commitSubject(box.description, "revert")}\n\n${why}`;
    const request = { cause, named: [box], boxes: [box], reopens: [], spans, message };
    await takeBack(workspace, this.files.site, request, change, this.emit);
  }
}
