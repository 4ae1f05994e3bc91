import { type Box, countedBoxes, isOpen } from "../../core/tasks/box.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import { ownCheckOf } from "./check_trust.ts";
import { modelFor, permitsOf } from "./permits.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { TaskState } from "./task_state.ts";

/** A task's boxes, with their checks and comments as the user has had them, whatever an agent has written since. */
export class TrustedPlan {
  /** Where the run's boxes are not those of this folder's file, but of another branch. */
  boxesElsewhere?: Box[];

  constructor(readonly spec: WorkspaceSpec, protected readonly state: TaskState) {}

  get boxes(): Box[] {
    return this.boxesElsewhere ?? this.state.boxes;
  }

  ownCheckOf = (box: Box): string | undefined => ownCheckOf(this.state, box);

  modelFor(box: Box): string | undefined {
    return modelFor(this.state, box, this.boxes);
  }

  modelsOfOpenBoxes(): string[] {
    return this.countedBoxes().filter(isOpen).flatMap((box) => permitsOf(this.state, box).model ?? []);
  }

  /** The box with `<!-- final -->` as the user has had it. */
  withTrustedFinal(box: Box): Box {
    const { final } = permitsOf(this.state, box);
    return final === box.final ? box : { ...box, final };
  }

  withOwnChecks(boxes: Box[]): { box: Box; ownCheck?: string }[] {
    return boxes.map((box) => ({ box, ownCheck: this.ownCheckOf(box) }));
  }

  /** The boxes that an agent is held to. */
  countedBoxes(): Box[] {
    return countedBoxes(this.boxes, this.spec.optionalSections);
  }

  /** The boxes to choose from. One that an agent has stripped of its comments, or closed unduly, is as it was. */
  boxesAsPlanned(): Box[] {
    const dropped = new Map(this.state.dropped.map(({ box }) => [box.key, box]));
    return this.countedBoxes().map((box) => this.withTrustedFinal(box)).map((box) => {
      const planned = dropped.get(box.key);
      if (!planned) return box;
      const { id, needs, human } = planned;
      return { ...box, id, needs, human, status: id || human ? "pending" : box.status };
    });
  }

  /** Gives boxes that were read elsewhere, or just now, the keys that they have here. */
  withOwnKeys = (boxes: readonly Box[]): Box[] => carryKeys(this.state.boxes, boxes, []);
}
