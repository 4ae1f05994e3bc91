import type { Stop } from "../../core/loop/stop.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import { type Asked, postRequest, readRequests, readSteering, removeRequest, type Request } from "../../store/inbox.ts";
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
  /** Every steering message that stands, so that each of the run's loops can hear them all. */
  private steering: Request[] = [];
  private readonly seen = new Set<string>();
  private readonly heard = new Set<string>();
  /** The steering that was waiting before this run began. */
  private readonly earlier = new Set<string>();
  private readonly timer: ReturnType<typeof setInterval>;

  constructor(
    private readonly project: Project,
    private readonly task: { title: string; isNew: boolean },
    private readonly handlers: RequestHandlers,
  ) {
    // Steering keeps, unless its task has been replaced. A pause that was meant for an earlier run must not end this one.
    for (const { id, kind, heardBy } of readRequests(project)) {
      if (kind === "steer" && !(task.isNew && heardBy === task.title)) this.earlier.add(id);
      else removeRequest(project, id);
    }
    this.timer = setInterval(() => this.poll(), POLL_MS);
  }

  async poll(): Promise<void> {
    try {
      this.takeSteering();
      for (const { id, ...asked } of readRequests(this.project)) {
        if (this.seen.has(id) || asked.kind === "interrupt" || asked.kind === "steer") continue;
        this.seen.add(id);
        if (asked.kind !== "pause") postRequest(this.project, { ...asked, reply: await this.replyTo(asked) }, id);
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

  /** The steering that agents have heard stands for the task's next run. */
  keepSteering(): void {
    for (const { id, ...message } of readSteering(this.project)) {
      if (this.heard.has(id)) postRequest(this.project, { ...message, heardBy: this.task.title }, id);
    }
  }

  /** Ends a finished task's steering, which would mislead the next. Returns what came during this run and was never heard. */
  withdrawSteering(): Request[] {
    const ended = readSteering(this.project, this.task.title).filter(({ id, heardBy }) =>
      heardBy || !this.earlier.has(id)
    );
    for (const { id } of ended) removeRequest(this.project, id);
    return ended.filter(({ heardBy }) => !heardBy);
  }

  /** `ralph stop --now` sends the same signal as Ctrl-C, and leaves a request to tell them apart. */
  explain(end: Stop): Stop {
    const asked = end.reason === "interrupted" && readRequests(this.project).find(({ kind }) => kind === "interrupt");
    return asked ? { ...end, detail: `by ${asked.text}.` } : end;
  }

  close(): void {
    clearInterval(this.timer);
  }

  /** A message whose file is gone has been cleared by the user, unless it was for once and ralph has removed it. */
  private takeSteering(): void {
    const stored = readSteering(this.project, this.task.title);
    const ids = new Set(stored.map(({ id }) => id));
    const standing = this.steering.filter(({ id, once }) => ids.has(id) || (once && this.heard.has(id)));
    this.steering = [...standing, ...stored.filter(({ id }) => !standing.some((known) => known.id === id))];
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
