import { basename } from "node:path";
import { isNotes } from "../../core/checks/file_roles.ts";
import type { Finding } from "../../core/loop/finding.ts";
import { type Span, spanSchema } from "../../core/loop/proof.ts";
import type { Markers } from "../../core/stream/claims.ts";
import { type Box, type BoxKey, isOpen, isTicked } from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";
import type { News } from "../checkpoint/new_content.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";

/** Work with no boxes and a red check would gather them without end. */
const MOST_SPANS = 100;

export type Objection = Omit<Finding, "source" | "blocks">;

/** Notes are no work, unless a box asks for that file, or it is a test's input. */
export const countsFor = (boxes: readonly Box[]) => (path: string): boolean =>
  !isNotes(path) || /(?:^|\/)(?:tests?|fixtures|testdata)\//.test(path) ||
  boxes.some(({ description }) => description.includes(basename(path)));

/** Which changes were made for which box, and the ticks that are still to be judged. */
export class BoxWork {
  /** Why ticks have not stood, until the next agent has heard. */
  objections: Objection[] = [];
  /** The ticks that ralph has given back since the last agent began, less those that it has reopened. */
  balance = 0;

  constructor(private readonly spec: WorkspaceSpec, private readonly state: TaskState) {}

  /** A job's claim stands for a tick of all its boxes. */
  get pending(): Box[] {
    const keys = new Set(this.state.unjudged);
    return (this.spec.job?.boxes ?? this.state.boxes.filter(isTicked)).filter(({ key }) => keys.has(key));
  }

  get latest(): TaskState["latest"] {
    return this.state.latest;
  }

  get hasWork(): boolean {
    return this.state.hasWork ?? false;
  }

  /** It no longer holds once the user has closed the box. */
  get broken(): TaskState["broken"] {
    const { broken, boxes, unjudged } = this.state;
    const isAtWork = (box: Box): boolean => isOpen(box) || unjudged!.includes(box.key);
    return boxes.some((box) => box.key === broken?.by && isAtWork(box)) ? broken : undefined;
  }

  set broken(broken: TaskState["broken"]) {
    this.state.broken = broken;
  }

  noteWork(): void {
    this.state.hasWork = true;
  }

  /** The iterations of one rebase are one span. */
  begin(iteration: number, given: Box[], wasGreen: boolean, from?: string, base?: string): void {
    const start = this.state.latest?.from ? this.state.latest : { from, base };
    this.state.latest = { ...start, iteration, given: given.map(({ key }) => key), wasGreen, already: undefined };
  }

  /** Files the latest iteration's change under its boxes; after a crash it has no markers. True if it changed anything but notes. */
  end(to: string | undefined, head: string | undefined, news: News, markers?: Markers): boolean {
    const { state, spec: { job } } = this;
    const { iteration, given, from, base } = state.latest!;
    Object.assign(state.latest!, { from: undefined, already: markers?.already });
    if (job) state.unjudged = markers?.claim ? job.boxes.map(({ key }) => key) : [];
    for (const { key } of job?.boxes ?? []) delete state.records?.[key]?.grounds;
    const boxes = [...new Set([...given, ...state.unjudged ?? []])];
    const counts = countsFor(state.boxes.filter(({ key }) => boxes.includes(key)));
    const changed = !from || news.isHidden || news.paths.some(counts);
    if (changed) this.noteWork();
    if (!changed || !from || !to) return changed;
    const span = {
      iteration,
      from,
      to,
      base,
      head,
      boxes,
      afterCrash: markers ? undefined : true,
      hidden: news.isHidden || undefined,
    };
    state.spans = [...state.spans ?? [], span].slice(-MOST_SPANS);
    return true;
  }

  /** Those of these boxes, their parents and their parts, and those that were for no box. */
  private spansAbout(boxes: Box[]): NonNullable<TaskState["spans"]> {
    const keys = new Set<BoxKey>(boxes.flatMap((box) => familyOf(box, this.state.boxes)).map(({ key }) => key));
    return (this.state.spans ?? []).filter(({ boxes }) => boxes.length === 0 || boxes.some((key) => keys.has(key)));
  }

  spansOf(boxes: Box[]): Span[] {
    return this.spansAbout(boxes).filter(({ spent }) => !spent).map((span) => spanSchema.parse(span));
  }

  /** Whether work was done for the box that its spans do not show. */
  hasOtherWork(box: Box): boolean {
    return this.spansAbout([box]).some(({ spent, hidden }) => spent || hidden);
  }

  expect(boxes: Box[]): void {
    this.state.unjudged = [...new Set([...this.state.unjudged ?? [], ...boxes.map(({ key }) => key)])];
  }

  /** Their ticks are no longer to be judged. */
  release(boxes: Box[]): void {
    const keys = new Set(boxes.map(({ key }) => key));
    this.state.unjudged = this.state.unjudged?.filter((key) => !keys.has(key));
  }

  /** Their work is settled. It shows that the other boxes of its iterations were worked on, unless it is `undone`. */
  close(boxes: Box[], how: "stands" | "undone"): void {
    const { state } = this;
    const open = new Set(state.boxes.filter(isOpen).map(({ key }) => key));
    for (const span of this.spansAbout(boxes)) {
      Object.assign(span, { spent: true, boxes: how === "stands" ? span.boxes.filter((key) => open.has(key)) : [] });
    }
    state.spans = state.spans?.filter(({ spent, boxes }) => !spent || boxes.length > 0);
    this.release(boxes);
  }
}
