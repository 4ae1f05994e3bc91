import type { Stop } from "../../core/loop/stop.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import { type Asked, postRequest, readRequests, removeRequest, type Request } from "../../store/inbox.ts";
import type { Project } from "../../store/project.ts";

export interface RequestHandlers {
  pause(): void;
  /** Returns what to tell the user. */
  change(asked: Asked): Promise<string>;
  failed(error: unknown): void;
}

/** The steering, as one listener has heard it. */
export interface Steering {
  unheard(): Request[];
  /** What its next prompt is to have: the unheard, and all that stands. */
  forPrompt(): Request[];
  markHeard(message: Request): void;
}

const POLL_MS = 200;

/** Listens for what the user asks from other terminals. */
export class Requests {
  /** Every steering message of this run, so that each of its loops can hear them all. */
  private readonly steering: Request[] = [];
  private readonly seen = new Set<string>();
  private readonly heard = new Set<string>();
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
      for (const { id, ...asked } of readRequests(this.project)) {
        if (this.seen.has(id) || asked.kind === "interrupt") continue;
        this.seen.add(id);
        if (asked.kind === "steer") this.steering.push({ id, ...asked });
        else if (asked.kind !== "pause") postRequest(this.project, { ...asked, reply: await this.replyTo(asked) }, id);
        else {
          this.handlers.pause();
          removeRequest(this.project, id);
        }
      }
    } catch (error) {
      this.handlers.failed(error);
    }
  }

  /** A message stays on disk for as long as a crash would have to bring it back. */
  steeringFor(delivered: Set<string>): Steering {
    return {
      unheard: () => this.steering.filter(({ id }) => !delivered.has(id)),
      forPrompt: () => this.steering.filter(({ id, once }) => !once || !delivered.has(id)),
      markHeard: ({ id, once }) => {
        delivered.add(id);
        this.heard.add(id);
        if (once) removeRequest(this.project, id);
      },
    };
  }

  /** Takes back the steering that was sent to this run and never heard, which would mislead the next piece of work. */
  withdrawSteering(): Request[] {
    const unheard = readRequests(this.project).filter(({ id, kind }) => kind === "steer" && !this.earlier.has(id));
    for (const { id } of unheard) removeRequest(this.project, id);
    return unheard;
  }

  /** `ralph stop --now` sends the same signal as Ctrl-C, and leaves a request to tell them apart. */
  explain(end: Stop): Stop {
    const asked = end.reason === "interrupted" && readRequests(this.project).find(({ kind }) => kind === "interrupt");
    return asked ? { ...end, detail: `by ${asked.text}.` } : end;
  }

  /** The steering that was heard ends with the run. */
  close(): void {
    clearInterval(this.timer);
    for (const id of this.heard) removeRequest(this.project, id);
  }

  /** A request that cannot be met is the sender's to hear of, and no reason to end the run. */
  private async replyTo(asked: Asked): Promise<Asked["reply"]> {
    try {
      return { ok: true, text: await this.handlers.change(asked) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { ok: false, text: messageOf(error) };
    }
  }
}
