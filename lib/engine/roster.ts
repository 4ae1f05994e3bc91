import type { Candidate } from "../store/agent_choice.ts";

/** The chosen agent and its fallbacks, and which of them can work now. */
export class Roster {
  /** Some launch of this run has got past its login and its model. */
  hasWorked = false;
  private readonly awayUntil = new Map<Candidate, number>();
  private readonly textOnly = new Set<Candidate>();

  constructor(readonly candidates: Candidate[]) {}

  /** The first that is free, or else the one that will be free soonest. */
  current(now: number): Candidate {
    const freeAt = (candidate: Candidate): number => Math.max(now, this.awayUntil.get(candidate) ?? 0);
    return this.candidates.reduce((best, candidate) => freeAt(candidate) < freeAt(best) ? candidate : best);
  }

  freeAt(now: number): number {
    return this.awayUntil.get(this.current(now)) ?? 0;
  }

  hasOtherThan(busy: Candidate, now: number): boolean {
    return this.candidates.some((candidate) => candidate !== busy && (this.awayUntil.get(candidate) ?? 0) <= now);
  }

  sendAway(candidate: Candidate, until: number): void {
    this.awayUntil.set(candidate, until);
  }

  useText(candidate: Candidate): void {
    this.textOnly.add(candidate);
  }

  usesText(candidate: Candidate): boolean {
    return this.textOnly.has(candidate);
  }
}
