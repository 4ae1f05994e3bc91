import { readRequests, removeRequest, type Request } from "../../store/inbox.ts";
import type { Project } from "../../store/project.ts";

export interface RequestHandlers {
  pause(): void;
  accept(): Promise<unknown>;
  failed(error: unknown): void;
}

const POLL_MS = 200;

/** Listens for what the user asks from other terminals. */
export class Requests {
  /** Every steering message of this run, so that each of its loops can hear them all. */
  readonly steering: Request[] = [];
  private readonly seen = new Set<string>();
  /** The steering that was waiting before this run began. */
  private readonly earlier = new Set<string>();
  private readonly timer: ReturnType<typeof setInterval>;

  constructor(private readonly project: Project, private readonly handlers: RequestHandlers) {
    // Steering keeps, but a pause that was meant for an earlier run must not end this one.
    for (const { id, kind } of readRequests(project)) {
      if (kind === "steer") this.earlier.add(id);
      else removeRequest(project, id);
    }
    this.timer = setInterval(() => this.poll(), POLL_MS);
  }

  async poll(): Promise<void> {
    try {
      for (const request of readRequests(this.project)) {
        if (this.seen.has(request.id)) continue;
        this.seen.add(request.id);
        if (request.kind === "steer") this.steering.push(request);
        else {
          await this.handlers[request.kind]();
          removeRequest(this.project, request.id);
        }
      }
    } catch (error) {
      this.handlers.failed(error);
    }
  }

  /** The steering that one listener, which has `heard` these, is still to get. It stays on disk until then. */
  steeringFor(deliveredSteering: Set<string>): Steering {
    return {
      unheard: () => this.steering.filter(({ id }) => !deliveredSteering.has(id)),
      markHeard: ({ id }) => {
        deliveredSteering.add(id);
        removeRequest(this.project, id);
      },
    };
  }

  /** Takes back the steering that was sent to this run and never heard, which would mislead the next piece of work. */
  withdrawSteering(): Request[] {
    const unheard = readRequests(this.project).filter(({ id, kind }) => kind === "steer" && !this.earlier.has(id));
    for (const { id } of unheard) removeRequest(this.project, id);
    return unheard;
  }

  close(): void {
    clearInterval(this.timer);
  }
}

export interface Steering {
  unheard(): Request[];
  markHeard(message: Request): void;
}
