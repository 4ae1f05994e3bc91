import type { Emit } from "../../core/record/run_event.ts";

/** Which files have been reported as kept, so that each is told of once, and taken back when it returns. */
export class Losses {
  private readonly idOf = new Map<string, string>();
  private readonly counts = new Map<string, number>();

  has(path: string): boolean {
    return this.idOf.has(path);
  }

  add(paths: string[], id: string): void {
    for (const path of paths) this.idOf.set(path, id);
    this.counts.set(id, paths.length);
  }

  /** The user has a new version, so the old one's copy stands for good. */
  forget(path: string): void {
    this.idOf.delete(path);
  }

  returned(path: string, emit: Emit): void {
    const id = this.idOf.get(path);
    if (id === undefined) return;
    this.idOf.delete(path);
    this.counts.set(id, this.counts.get(id)! - 1);
    if (this.counts.get(id) === 0) emit({ type: "returned", id });
  }
}
