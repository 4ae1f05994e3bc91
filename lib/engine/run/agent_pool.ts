import type { InstalledAgent } from "../../store/agent_choice.ts";

/** The chosen agent and its fallbacks, and which of them can work now. */
export class AgentPool {
  /** Some launch of this run has got past its login and its model. */
  hasWorked = false;
  private readonly suspended = new Map<InstalledAgent, number>();
  private readonly textOnly = new Set<InstalledAgent>();

  constructor(readonly agents: InstalledAgent[]) {}

  /** The first that is free, or else the one that will be free soonest. */
  current(now: number): InstalledAgent {
    const freeAt = (installed: InstalledAgent): number => Math.max(now, this.suspended.get(installed) ?? 0);
    return this.agents.reduce((best, installed) => freeAt(installed) < freeAt(best) ? installed : best);
  }

  freeAt(now: number): number {
    return this.suspended.get(this.current(now)) ?? 0;
  }

  hasOtherThan(busy: InstalledAgent, now: number): boolean {
    return this.agents.some((installed) => installed !== busy && (this.suspended.get(installed) ?? 0) <= now);
  }

  suspendUntil(installed: InstalledAgent, until: number): void {
    this.suspended.set(installed, until);
  }

  useText(installed: InstalledAgent): void {
    this.textOnly.add(installed);
  }

  usesText(installed: InstalledAgent): boolean {
    return this.textOnly.has(installed);
  }
}
