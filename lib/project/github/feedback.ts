// What people and checks have said on GitHub. All of it is outside text.
import { excerpt } from "../../core/checks/failure_lines.ts";
import { latestChecks, type PullCheck, type ReportedCheck, withOutcome } from "../../core/checks/pull_checks.ts";
import { lastLines, oneLine, plainText } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { type Gh, REPOSITORY } from "./gh.ts";
import { commentsOn, hasOwnMark } from "./issue_comments.ts";
import { type Person, Writers } from "./writers.ts";

const LOG_KEPT = 2000;
const RAW_OUTPUT = "--allow-escape-sequences";
const THREAD = "isResolved path line comments(first: 100) { nodes { author { login } body diffHunk url } }";

interface Thread {
  isResolved: boolean;
  path: string;
  line: number | null;
  comments: { nodes: { author: Person; body: string; diffHunk: string; url: string }[] };
}

export interface PullRequestFacts {
  number: number;
  url: string;
  state: string;
  headRefName: string;
  headRefOid: string;
  baseRefName: string;
  isCrossRepository: boolean;
  mergeable: "MERGEABLE" | "CONFLICTING" | "UNKNOWN";
  checks: PullCheck[];
}

/** One thing to put right: where it is, and what was said. */
export interface Point {
  kind: "review" | "check" | "conflict";
  subject: string;
  context: string;
  /** The address of the check, or of a thread's last comment. */
  url?: string;
}

export const quoted = ({ author, body }: { author: Person; body: string }): string =>
  `${author?.login} wrote:\n${body}`;

export class Feedback {
  readonly writers: Writers;

  constructor(readonly gh: Gh) {
    this.writers = new Writers(gh);
  }

  /** The user has named the issue, so its own text counts whoever wrote it. */
  async issue(number: number): Promise<string> {
    const issue = await this.gh.json<{ title: string; body: string | null; pull_request?: object }>([
      "api",
      `${REPOSITORY}/issues/${number}`,
    ]);
    if (issue.pull_request) throw new UserError(`#${number} is a pull request. Use \`ralph plan --pr ${number}\`.`);
    const comments = (await commentsOn(this.gh, number)).filter((comment) => !hasOwnMark(comment));
    return [issue.title, issue.body ?? "", ...(await this.byWriters(comments)).map(quoted)].join("\n\n");
  }

  /** `name` is its number or its address. */
  async pullRequest(name: string): Promise<PullRequestFacts> {
    const fields = "number,url,state,headRefName,headRefOid,baseRefName,isCrossRepository,mergeable,statusCheckRollup";
    const facts = await this.gh.json<PullRequestFacts & { statusCheckRollup: ReportedCheck[] | null }>(
      ["pr", "view", name, "--json", fields],
    );
    return { ...facts, checks: latestChecks(facts.statusCheckRollup ?? []) };
  }

  async unresolvedThreads(number: number): Promise<Point[]> {
    const points: Point[] = [];
    const threads = await this.gh.connection<Thread>("pullRequest", number, "reviewThreads", THREAD);
    for (const { path, line, comments: { nodes: comments } } of threads.filter(({ isResolved }) => !isResolved)) {
      const said = await this.byWriters(comments);
      if (said.length === 0) continue;
      const context = [lastLines(comments[0].diffHunk, 6), ...said.map(quoted)].join("\n\n");
      points.push({ kind: "review", subject: line ? `${path}:${line}` : path, context, url: said.at(-1)?.url });
    }
    return points;
  }

  async failedChecks(checks: PullCheck[]): Promise<Point[]> {
    const points: Point[] = [];
    for (const { name, url, description } of withOutcome(checks, "failed")) {
      const job = /\/actions\/runs\/\d+\/jobs?\/(\d+)/.exec(url ?? "")?.[1];
      const context = [description, job && await this.logOf(job)].filter(Boolean).join("\n\n");
      points.push({ kind: "check", subject: name, context, url });
    }
    return points;
  }

  /** The names of the checks that fail on a branch's latest commit. */
  async failingOn(branch: string): Promise<Set<string>> {
    const commit = `commits/${encodeURIComponent(`heads/${branch}`).replaceAll("%2F", "/")}`;
    const runs = await this.gh.list<ReportedCheck>(`${commit}/check-runs`, "check_runs");
    const statuses = await this.gh.list<ReportedCheck>(`${commit}/status`, "statuses");
    return new Set(withOutcome(latestChecks([...runs, ...statuses]), "failed").map(({ name }) => name));
  }

  async byWriters<Said extends { author: Person }>(comments: Said[]): Promise<Said[]> {
    const said: Said[] = [];
    for (const comment of comments) if (await this.writers.has(comment.author)) said.push(comment);
    return said;
  }

  private async logOf(job: string): Promise<string> {
    const args = ["api", `${REPOSITORY}/actions/jobs/${job}/logs`];
    const first = await this.gh.try(args);
    // A newer gh prints no colours without this flag, and an older one does not know it.
    const { body, problem } = first.problem?.includes(RAW_OUTPUT) ? await this.gh.try([...args, RAW_OUTPUT]) : first;
    if (problem) return `Its log could not be read: ${oneLine(problem)}`;
    return excerpt(plainText(body).replace(/^\d{4}-\S+Z /gm, "").split(/^Post job cleanup/m)[0].trimEnd(), LOG_KEPT);
  }
}
