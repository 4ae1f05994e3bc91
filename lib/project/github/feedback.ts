// What people and checks have said on GitHub. All of it is outside text.
import { excerpt } from "../../core/checks/failure_lines.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { lastLines } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { Gh } from "./gh.ts";

const LOG_KEPT = 2000;
const FAILED = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"];

const THREADS = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path line comments(first: 100) { nodes { author { login } body diffHunk } } }
  } } }
}`;

interface Thread {
  isResolved: boolean;
  path: string;
  line: number | null;
  comments: { nodes: { author: { login: string } | null; body: string; diffHunk: string }[] };
}

interface ThreadsPage {
  data: {
    repository: {
      pullRequest: { reviewThreads: { pageInfo: { hasNextPage: boolean; endCursor: string }; nodes: Thread[] } };
    };
  };
}

/** A check run has the first of each pair, and a commit's status the second. */
type Check = Partial<
  Record<"name" | "context" | "conclusion" | "state" | "detailsUrl" | "targetUrl" | "description", string>
>;

export interface PullRequestFacts {
  title: string;
  state: string;
  headRefName: string;
  isCrossRepository: boolean;
  statusCheckRollup: Check[] | null;
}

/** One thing to put right: where it is, and what was said. */
export interface Point {
  kind: "review" | "check";
  subject: string;
  context: string;
}

export class Feedback {
  /** Those whose words were left out, since they cannot write to the repository. */
  readonly outsiders = new Set<string>();
  private readonly writers = new Set<string>();

  constructor(private readonly gh: Gh) {}

  /** The user has named the issue, so its own text counts whoever wrote it. */
  async issue(number: number): Promise<string> {
    const issue = await this.gh.json<{ title: string; body: string | null; pull_request?: object }>([
      "api",
      `repos/{owner}/{repo}/issues/${number}`,
    ]);
    if (issue.pull_request) throw new UserError(`#${number} is a pull request. Use \`ralph plan --pr ${number}\`.`);
    const comments = await this.gh.list<{ user: { login: string } | null; body: string }>(`issues/${number}/comments`);
    const said = await this.byWriters(comments.map(({ user, body }) => ({ author: user, body })));
    return [issue.title, issue.body ?? "", ...said].join("\n\n");
  }

  async pullRequest(number: number): Promise<PullRequestFacts> {
    const fields = "title,state,headRefName,isCrossRepository,statusCheckRollup";
    const facts = await this.gh.json<PullRequestFacts>(["pr", "view", `${number}`, "--json", fields]);
    if (facts.state !== "OPEN") {
      throw new UserError(`Pull request #${number} is ${facts.state.toLowerCase()}. Name one that is open.`);
    }
    return facts;
  }

  async unresolvedThreads(number: number): Promise<Point[]> {
    const points: Point[] = [];
    const variables = ["-F", "owner={owner}", "-F", "repo={repo}", "-F", `number=${number}`];
    for (let after: string[] | undefined = []; after;) {
      const page: ThreadsPage = await this.gh.json([
        "api",
        "graphql",
        "-f",
        `query=${THREADS}`,
        ...variables,
        ...after,
      ]);
      const { pageInfo, nodes } = page.data.repository.pullRequest.reviewThreads;
      for (const { path, line, comments: { nodes: comments } } of nodes.filter(({ isResolved }) => !isResolved)) {
        const said = await this.byWriters(comments);
        const code = lastLines(comments[0]?.diffHunk ?? "", 6);
        if (said.length > 0) {
          points.push({
            kind: "review",
            subject: line ? `${path}:${line}` : path,
            context: [code, ...said].join("\n\n"),
          });
        }
      }
      after = pageInfo.hasNextPage ? ["-f", `after=${pageInfo.endCursor}`] : undefined;
    }
    return points;
  }

  async failedChecks({ statusCheckRollup }: PullRequestFacts): Promise<Point[]> {
    const points: Point[] = [];
    for (
      const check of (statusCheckRollup ?? []).filter(({ conclusion, state }) =>
        FAILED.includes(conclusion || state || "")
      )
    ) {
      const job = /\/actions\/runs\/\d+\/jobs?\/(\d+)/.exec(check.detailsUrl ?? "")?.[1];
      const { stdout = "", problem } = job
        ? await this.gh.try(["api", `repos/{owner}/{repo}/actions/jobs/${job}/logs`])
        : {};
      const log = problem
        ? ""
        : excerpt(stdout.replace(/^\d{4}-\S+Z /gm, "").split(/^Post job cleanup/m)[0].trimEnd(), LOG_KEPT);
      const context = [check.description, check.detailsUrl ?? check.targetUrl, log].filter(Boolean).join("\n\n");
      points.push({ kind: "check", subject: check.name ?? check.context ?? "", context });
    }
    return points;
  }

  private async byWriters(comments: { author: { login: string } | null; body: string }[]): Promise<string[]> {
    const said: string[] = [];
    for (const { author, body } of comments) {
      if (author && await this.canWrite(author.login)) said.push(`${author.login} wrote:\n${body}`);
    }
    return said;
  }

  /** To be a member or a collaborator is not enough: either may have only read access. */
  private async canWrite(login: string): Promise<boolean> {
    if (!this.writers.has(login) && !this.outsiders.has(login)) {
      const { stdout, problem } = await this.gh.try([
        "api",
        `repos/{owner}/{repo}/collaborators/${encodeURIComponent(login)}/permission`,
      ]);
      if (problem && !/\b404\b/.test(problem)) {
        throw new UserError(`gh cannot tell whether ${login} has write access: ${problem}`);
      }
      const { permission } = (parseJson(stdout) ?? {}) as { permission?: string };
      (["admin", "write"].includes(permission ?? "") ? this.writers : this.outsiders).add(login);
    }
    return this.writers.has(login);
  }
}
