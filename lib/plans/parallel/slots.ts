/** One job's right to run an agent. To take it when it is held, or to free it when it is not, does nothing. */
export interface Slot {
  /** Resolves once the job has it. A slot that is free is taken before this returns. */
  take(): Promise<void>;
  free(): void;
}

/** Keeps the number of agents within --max-parallel. A job that waits for a slot gets it before any new job. */
export class Slots {
  private readonly held = new Set<Slot>();
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly count: number, private readonly onFreed: () => void) {}

  get freeCount(): number {
    return this.count - this.held.size;
  }

  forJob(): Slot {
    const slot: Slot = { take: () => this.take(slot), free: () => this.free(slot) };
    return slot;
  }

  private take(slot: Slot): Promise<void> {
    return new Promise((resolve) => {
      const give = (): void => {
        this.held.add(slot);
        resolve();
      };
      if (this.held.has(slot) || this.freeCount > 0) give();
      else this.waiting.push(give);
    });
  }

  private free(slot: Slot): void {
    if (!this.held.delete(slot)) return;
    this.waiting.shift()?.();
    this.onFreed();
  }
}
