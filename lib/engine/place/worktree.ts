import type { Grounds } from "../../core/loop/proof.ts";
import type { Markers } from "../../core/stream/claims.ts";
import { type Box, type BoxKey, isOpen } from "../../core/tasks/box.ts";
import { partsOf } from "../../core/tasks/select_box.ts";
import { git } from "../../system/git.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import { commitsSince } from "../workspace/git_history.ts";
import type { Observed, Workspace } from "../workspace/workspace.ts";
import type { Place, Proposal, WrittenPlan } from "./place.ts";
import { proposalOf } from "./proposal.ts";

/** What one worktree is for. */
export interface Assignment {
  /** A top-level box of `plan`. */
  box: Box;
  plan: WrittenPlan;
  /** The tip of the branch that the work is to land on. All that the worktree has beyond it is the change. */
  base: string;
  /** Fingerprints of the uncommitted files that --setup made. They are nobody's work. */
  setupFiles: Record<string, string>;
  ownCheckOf(box: Box): string | undefined;
}

/**
 * A worktree of ralph's, for one box and its parts. The agent's claim stands for a tick of them all, and they are
 * ticked only when the branch lands.
 */
export class Worktree implements Place {
  readonly boxes: Box[];
  /** The check is run when the branch lands, so here no tick is held. */
  readonly held: Box[] = [];
  readonly breaker = undefined;
  /** What the boxes stand on, once the last agent's claim has been judged and stands. */
  grounds?: Map<BoxKey, Grounds>;
  private claim?: Markers;
  private iteration = 0;

  constructor(private readonly workspace: Workspace, private readonly assignment: Assignment) {
    const { box, plan } = assignment;
    this.boxes = [box, ...partsOf(box, plan.boxes)];
  }

  get pending(): Box[] {
    return this.claim ? this.boxes.filter(isOpen) : [];
  }

  ready(): Box[] {
    return [this.assignment.box];
  }

  plan(): WrittenPlan {
    return this.assignment.plan;
  }

  begin(iteration: number): void {
    this.iteration = iteration;
    this.grounds = undefined;
  }

  bringBack(): Promise<string[]> {
    return Promise.resolve([]);
  }

  /** Nobody else works here, so all that has changed is the agent's. */
  async end(observed: Observed, markers: Markers): Promise<Observed> {
    const { dir, snapshot: { head } } = this.workspace;
    this.claim = markers.claim ? markers : undefined;
    return { ...observed, commits: head === observed.base ? [] : await commitsSince(dir, observed.base) };
  }

  async propose(): Promise<Proposal | undefined> {
    const { pending, iteration, workspace, workspace: { files, snapshot }, assignment } = this;
    if (!files || pending.length === 0) return undefined;
    const fork = await git(workspace.dir, ["merge-base", assignment.base, "HEAD"]);
    const span = { iteration, from: fork, to: await files.checkpoint(), base: fork, head: snapshot.head };
    const isSetUp = (path: string): boolean =>
      snapshot.dirty.has(path) && snapshot.dirty.get(path) === assignment.setupFiles[path];
    return await proposalOf(workspace, await files.changeOf(pending, [span], isSetUp), {
      boxes: pending.map((box) => ({
        box,
        parts: [],
        final: box.final ? "given" : undefined,
        ownCheck: assignment.ownCheckOf(box),
        hasOtherWork: false,
      })),
      already: this.claim?.already,
      needsReason: true,
      wasGreen: false,
      weaknesses: workspace.tests.weaknesses,
    });
  }

  accept(_proposal: Proposal, grounds: Map<BoxKey, Grounds>): Promise<void> {
    this.grounds = grounds;
    this.claim = undefined;
    return Promise.resolve();
  }

  /** The claim was for all the boxes, so none of it is left. */
  reopen(): Promise<void> {
    this.claim = undefined;
    return Promise.resolve();
  }

  othersChanges(): Promise<Versions[]> {
    return Promise.resolve([]);
  }

  followCheck(): Promise<void> {
    return Promise.resolve();
  }

  /** The work stays on its own branch, where it is in nobody's way. */
  setAside(): Promise<void> {
    return Promise.resolve();
  }
}
