import { describeSetupChange } from "../checks/git_setup.ts";
import { UNNOTICED } from "../checks/failing_code.ts";
import type { FailureKind } from "../stream/agent_event.ts";
import { quoteTitle } from "../tasks/box.ts";
import { formatDuration } from "../text/duration.ts";
import { agentLabel, formatCount, listSome } from "../text/format.ts";
import type { BoxNames } from "./box_event.ts";
import { describeNotKept, describeThings } from "./kept.ts";
import { describeLeftOut, describeUsersCommitted } from "./left_out.ts";
import { type Notice, notice, type RunEvent } from "./run_event.ts";

const FAILURE_LABELS: Partial<Record<FailureKind, string>> = {
  transient: "DEFER",
  usage_limit: "LIMIT",
  overflow: "OVERFLOW",
  budget: "BUDGET",
  lost_session: "SESSION",
  no_json: "FORMAT",
};

export const boxInWords = ({ id, title }: BoxNames): string => title ? quoteTitle({ description: title }) : id;

/** The wording of each event that is shown as a label and a sentence. */
export function asNotice(event: RunEvent): Notice | undefined {
  switch (event.type) {
    case "notice":
      return event;
    case "context_warning": {
      const told = event.told ? "is told to wrap up" : "cannot be told now";
      return notice("warn", "WARN", `context at ${formatCount(event.tokens)} tokens: the agent ${told}`);
    }
    case "rotated":
      return notice("warn", "ROTATE", `context at ${formatCount(event.tokens)} tokens: starting fresh`);
    case "timed_out":
      return notice(
        "error",
        "TIMEOUT",
        `${event.what} ${event.idle ? "was idle" : "ran"} for ${formatDuration(event.ms)}`,
      );
    case "gutter":
      return notice("error", "STUCK", event.text);
    case "denied":
      return notice("error", "DENIED", `${event.call}. ${event.fix ?? ""}`.trim());
    case "agent_failed":
      return notice("error", FAILURE_LABELS[event.failure.kind] ?? "ERROR", event.failure.message);
    case "fallback":
      return notice("warn", "FALLBACK", `${agentLabel(event)} takes over`);
    case "escalated":
      return notice("warn", "FALLBACK", `${event.to} takes over ${boxInWords(event)} from ${event.from}: ${event.why}`);
    case "tests_watched": {
      const names = event.boxes.flatMap(({ coverage }) => coverage.untested ?? []).map(({ name }) => name);
      return names.length > 0 ? notice("warn", "UNTESTED", `no test runs ${listSome(names)}`) : undefined;
    }
    case "claim_rejected":
      return notice("warn", "REJECTED", `the claim to be complete: ${event.reason}`);
    case "parked":
    case "question":
    case "answered":
      return notice(
        event.type === "answered" ? "info" : "warn",
        event.type.toUpperCase(),
        `${boxInWords(event)}: ${event.text}`,
      );
    case "postponed":
      return notice(
        "warn",
        "POSTPONED",
        `${
          boxInWords(event)
        }: ${event.iterations} iterations without a tick, so the other boxes go first. Its work stays.`,
      );
    case "baseline": {
      const { passed, cannotStart } = event.check;
      if (!passed && event.brokenBy) {
        return notice("warn", "BASELINE", `the check has failed since the work on ${event.brokenBy} began`);
      }
      if (cannotStart) {
        return notice("warn", "BASELINE", `the check cannot start, unless a box creates it: ${cannotStart}`);
      }
      return notice(
        "info",
        "BASELINE",
        passed ? "the check passes already" : "the check fails already, so it holds no tick",
      );
    }
    case "trial_finished":
      return notice("info", "TRIED", `${event.what} → ${event.passed ? "passed" : "failed"}`);
    case "copy_tried":
      return event.runsItsCode
        ? notice("info", "COPY", "the check runs the copy's code")
        : notice("warn", "COPY", `${UNNOTICED}. While that is so, what jobs land is not verified.`);
    case "wrote_in_checkout":
      return notice(
        "error",
        "CHECKOUT",
        `the job left its worktree, and changed ${listSome(event.files)} in your checkout`,
      );
    case "review_started":
      return notice("info", "REVIEW", `by ${agentLabel(event)}`);
    case "review_finished":
      if (!event.verdict) return notice("warn", "REVIEW", "gave no verdict, and so no approval");
      return notice("info", "REVIEW", event.verdict.approved ? "approved" : "rejected");
    case "reopened": {
      const titles = listSome(event.boxes.map(quoteTitle), 2);
      return event.isHeld
        ? notice("warn", "HELD", `${titles}: the check passed before it, and fails now`)
        : notice("warn", "REOPENED", `${titles}: ${event.text}`);
    }
    case "taken_out": {
      const files = listSome(event.files);
      return event.reason === "parked"
        ? notice(
          "warn",
          "SET ASIDE",
          `${files}, until ${boxInWords(event)} is tried again. To restore: ${event.command}`,
        )
        : notice("warn", "REVERTED", `${files}, which broke the check. To restore: ${event.command}`);
    }
    case "put_away":
      if (event.left.length === 0) return undefined;
      return notice("warn", "LEFT", `${listSome(event.left)}: uncommitted, and probably from ${boxInWords(event)}`);
    case "brought_back": {
      const stuck = event.stuck.length > 0 ? `, but for ${listSome(event.stuck)}: see git show ${event.ref}` : "";
      return notice(
        stuck ? "warn" : "info",
        "RESTORED",
        `the work that was set aside for ${boxInWords(event)}${stuck}`,
      );
    }
    case "unclear":
      return notice("info", "LEFT", `${listSome(event.files)}: uncommitted, and perhaps not the agent's`);
    case "users_work_committed":
      return notice("warn", "COMMIT", describeUsersCommitted(event));
    case "not_kept": {
      const files = listSome(event.files.map(describeNotKept), 10);
      return notice("warn", "CHECKPOINT", `has no copy of ${files}`);
    }
    case "put_back":
      return notice("error", "RESTORED", `your ${describeThings(event)}, which a git command swept away`);
    case "kept":
      return notice("warn", "KEPT", `a copy of your ${describeThings(event, 3)}. To restore: ${event.command}`);
    case "left_out":
      return notice("warn", "COMMIT", `leaves out ${describeLeftOut(event.files)}`);
    case "push_held":
      if (event.hasFailed) return notice("error", "PUSH", `failed: ${event.reason}`);
      return notice("warn", "PUSH", `held: ${event.reason}. To push all the same: ${event.command}`);
    case "skipped_hooks":
      return notice("warn", "HOOKS", `skipped by git ${event.verb} --no-verify`);
    case "git_changed":
      return notice("warn", "GIT", `${describeSetupChange(event)} changed while the agent worked`);
    case "pull_request":
      return notice("info", "PR", event.isDraft ? `${event.url} (a draft)` : event.url);
    case "pushed":
      return notice("info", "PUSH", event.what);
    default:
      return undefined;
  }
}
