import { relative } from "node:path";
import { isWorkFor } from "../../core/checks/file_roles.ts";
import type { CandidateBox } from "../../core/judge/candidate.ts";
import { groundsOf, parkingOf, readyBoxes, type Tick } from "../../core/loop/box_state.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import type { Beginning, Blame, OpenSpan } from "../../core/record/box_event.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Markers } from "../../core/stream/claims.ts";
import { type Box, type BoxKey, isOpen, isTicked, keysOf } from "../../core/tasks/box.ts";
import { partsOf } from "../../core/tasks/select_box.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { readBytes } from "../../system/files.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { Observed, Workspace } from "../workspace/workspace.ts";
import { bringBack } from "./bring_back.ts";
import { hasOtherWork, openSpansOf } from "./open_spans.ts";
import { othersChanges } from "./others_changes.ts";
import { ownPart } from "./own_part.ts";
import { ParkedWork } from "./parked_work.ts";
import type { CheckPasses, Place, Proposal, WrittenPlan } from "./place.ts";
import { proposalOf } from "./proposal.ts";
import { recordTicks } from "./standing.ts";
import { auditEvents, creditUnjudgedTicks, withCommits } from "./ticks.ts";

/** The user's own checkout. Agents tick the plan there, and each iteration's change is filed under its boxes. */
export class Checkout implements Place {
  constructor(private readonly workspace: Workspace) {}

  get boxes(): Box[] {
    return this.workspace.boxes;
  }

  get pending(): Box[] {
    return this.boxes.filter((box) => this.tickOf(box));
  }

  get held(): Box[] {
    const { record } = this.workspace;
    return this.blame ? this.boxes.filter((box) => isOpen(box) && record.of(box).stage.is === "held") : [];
  }

  get breaker(): Box | undefined {
    const key = this.blame?.box;
    return this.boxes.find((box) => box.key === key);
  }

  /** The box that has broken the check comes alone, since no other could be judged until the check passes. */
  ready({ byBox, unit }: Policy): Box[] {
    const { breaker, workspace, workspace: { record } } = this;
    if (!byBox) return [];
    if (breaker && isOpen(breaker) && !parkingOf(record.boxes, breaker)) return [breaker];
    return readyBoxes(record.boxes, workspace.boxesAsPlanned(), unit);
  }

  plan(): WrittenPlan {
    const { dir, withOwnKeys, spec: { taskFile = dir } } = this.workspace;
    const bytes = readBytes(taskFile) ?? new Uint8Array();
    return { path: relative(dir, taskFile), bytes, boxes: withOwnKeys(readTaskFile(taskFile).boxes) };
  }

  begin(iteration: number, given: Box[], { byBox, checkEach }: Policy, emit: Emit): void {
    const { record, snapshot, unfinished, lastCheck, checkpointTree, files } = this.workspace;
    const now = {
      from: checkpointTree,
      base: snapshot.head,
      branch: snapshot.branch,
      startedAt: Date.now(),
      stashes: files?.stashes,
      noCopy: files?.noCopy,
    };
    // The iterations of one rebase are one span.
    const earlier = unfinished === "rebase" ? record.state.beginning : undefined;
    const beginning = { ...now, ...earlier, iteration, given: keysOf(given) };
    const isBlamed = byBox && checkEach && (lastCheck?.passed === true || this.breaker !== undefined);
    emit({ type: "work_began", beginning, isBlamed });
  }

  async bringBack(given: Box[], emit: Emit): Promise<string[]> {
    const { workspace, workspace: { files, unfinished } } = this;
    const notes: string[] = [];
    if (files && !unfinished) { for (const box of given) notes.push(...await bringBack(workspace, files, box, emit)); }
    return notes;
  }

  async end(observed: Observed, { already }: Markers, emit: Emit): Promise<Observed> {
    const { workspace, workspace: { record, snapshot, files } } = this;
    const { audit, span, base } = observed;
    const { beginning } = record.state;
    if (!audit || !beginning) return observed;
    const tick = { iteration: beginning.iteration, base, head: snapshot.head, already };
    for (const event of auditEvents(audit, beginning.given, tick)) emit(event);
    const whole = span && { ...span, from: beginning.from ?? span.from, base: beginning.base };
    const own = files && whole && await ownPart(workspace, files, beginning, whole, emit);
    const boxes = [...this.boxes.filter(({ key }) => beginning.given.includes(key)), ...audit.ticked];
    const paths = own?.files.filter((path) => isWorkFor(boxes, path));
    const changed = observed.changed || Boolean(paths?.length);
    const filed = own && changed
      ? { ...own.span, hidden: own.span.hidden || observed.isHidden || undefined }
      : undefined;
    this.fileChange(beginning, filed, emit);
    await creditUnjudgedTicks(workspace, audit.writtenTicked, tick, emit);
    return { ...observed, changed, span: own?.span, files: paths, commits: own?.commits };
  }

  /** Ends an iteration in the record, with its change under the boxes that it was given or has ticked. */
  fileChange({ given }: Beginning, span: Omit<OpenSpan, "boxes"> | undefined, emit: Emit): void {
    const boxes = [...new Set([...given, ...keysOf(this.pending)])];
    emit({ type: "work_ended", spans: span ? [{ ...span, boxes }] : [], branch: this.workspace.snapshot.branch });
  }

  /** Work that was for no box is judged once no box is open. */
  async propose({ byBox }: Policy): Promise<Proposal | undefined> {
    const { pending, workspace, workspace: { record } } = this;
    const spans = openSpansOf(workspace, pending);
    if (pending.length === 0 && (spans.length === 0 || workspace.countedBoxes().some(isOpen))) return undefined;
    const ownWeakenings = pending.flatMap((box) => record.of(box).weakenings);
    return await proposalOf(workspace, await workspace.files?.changeOf(pending, spans), {
      boxes: pending.map((box) => this.candidateBox(box, byBox)),
      already: this.latestTick(pending)?.already,
      needsReason: byBox,
      wasGreen: this.blame !== undefined,
      weaknesses: workspace.tests.weaknesses.filter(({ text }) => pending.length === 0 || ownWeakenings.includes(text)),
    });
  }

  async accept({ candidate, change }: Proposal, grounds: Map<BoxKey, Grounds>, emit: Emit): Promise<void> {
    const { workspace } = this;
    if (candidate.boxes.length === 0) {
      // The old tests cannot be tried on a red check, so that work waits.
      if (workspace.lastCheck?.passed) emit({ type: "loose_work_judged" });
      return;
    }
    // The user may have changed the plan while the check ran.
    const ticked = this.pending.filter(({ key }) => grounds.has(key));
    const tick = this.latestTick(ticked);
    if (!tick) return;
    const standing = {
      boxes: ticked.map((box) => ({ ...box, grounds: grounds.get(box.key) ?? {} })),
      spans: change?.spans ?? [],
      files: change?.files.map(({ path }) => path) ?? [],
    };
    recordTicks(standing, tick.iteration, await withCommits(workspace, ticked, tick), emit);
  }

  reopen(boxes: Box[]): Promise<void> {
    return this.workspace.own.mark(keysOf(boxes), false);
  }

  othersChanges(): Promise<Versions[]> {
    return othersChanges(this.workspace, this.blame);
  }

  /** Once the check passes, the held ticks come back, to be judged like any other. */
  async followCheck({ passed }: CheckResult, { blocked, gutter, already }: Markers, emit: Emit): Promise<void> {
    const { held, workspace } = this;
    if (!passed || !this.blame) return;
    const hasGivenUp = blocked !== undefined || gutter;
    if (held.length > 0 && !hasGivenUp) {
      const spans = openSpansOf(workspace, held);
      const iteration = workspace.record.state.lastIteration ?? 0;
      const tick = { iteration, base: spans.at(0)?.base, head: spans.at(-1)?.head, already };
      emit({ type: "handed_in", keys: keysOf(held), tick });
      await workspace.own.mark(keysOf(held), true);
    }
    emit({ type: "blame_lifted" });
  }

  async setAside(checkPasses: CheckPasses, emit: Emit): Promise<void> {
    const { workspace, workspace: { record, files } } = this;
    for (const box of this.boxes.filter(isOpen)) {
      const stage = record.boxes.get(box.key)?.stage;
      if (stage?.is !== "parked" || stage.isPutAway) continue;
      const hasBrokenCheck = this.breaker?.key === box.key;
      if (files) await new ParkedWork(workspace, files, box, emit).putAway(hasBrokenCheck, checkPasses);
      if (hasBrokenCheck && this.blame) emit({ type: "blame_lifted" });
    }
  }

  /** The blame holds only on the branch of the work, and until the user closes the box. */
  private get blame(): Blame | undefined {
    const { blame } = this.workspace.record.state;
    if (!blame || !this.workspace.carriesOn(blame.branch)) return undefined;
    const isAtWork = (box: Box): boolean => box.key === blame.box && (isOpen(box) || this.tickOf(box) !== undefined);
    return blame.box === undefined || this.boxes.some(isAtWork) ? blame : undefined;
  }

  private tickOf(box: Box): Tick | undefined {
    const stage = this.workspace.record.boxes.get(box.key)?.stage;
    return stage?.is === "ticked" && isTicked(box) ? stage.tick : undefined;
  }

  private latestTick(boxes: Box[]): Tick | undefined {
    return boxes.flatMap((box) => this.tickOf(box) ?? []).sort((a, b) => a.iteration - b.iteration).at(-1);
  }

  private candidateBox(box: Box, byBox: boolean): Omit<CandidateBox, "ownCheckFailedBefore"> {
    const { workspace } = this;
    const parts = partsOf(box, this.boxes).map((part) => ({
      box: part,
      wasUnchanged: groundsOf(workspace.record.boxes, part)?.unchanged !== undefined,
    }));
    const turn = workspace.record.state.lastGiven?.includes(box.key) ? "given" : "early";
    const final = byBox && workspace.withTrustedFinal(box).final ? turn : undefined;
    return { box, parts, final, ownCheck: workspace.ownCheckOf(box), hasOtherWork: hasOtherWork(workspace, box) };
  }
}
