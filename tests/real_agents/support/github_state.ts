// As much of GitHub as ralph needs: one repository with its issues and pull requests, over a real git remote.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { TestProject } from "../../support/project.ts";

export const SITE = "https://github.com/team/app";
/** The account that gh is logged in to. Like many a user's own, it can write. */
export const VIEWER = "me";

const START = Date.parse("2026-01-01T00:00:00Z");
let count = 0;
/** Each is a second after the last. */
const now = () => new Date(START + 1000 * ++count).toISOString();

export const thread = (path: string, login: string, body: string, isResolved = false) => ({
  isResolved,
  path,
  line: 1,
  comments: {
    nodes: [{ author: { login }, body, diffHunk: "@@ -0,0 +1 @@\n+old", url: `${SITE}/pull/7#discussion_r${++count}` }],
  },
});

/** With no conclusion it is still running. */
export const check = (name: string, conclusion?: string) => ({
  __typename: "CheckRun",
  name,
  conclusion,
  status: conclusion ? "COMPLETED" : "IN_PROGRESS",
  detailsUrl: `${SITE}/actions/runs/1/job/2`,
});

export interface Pull {
  number: number;
  url: string;
  title: string;
  body: string;
  state: string;
  isDraft: boolean;
  headRefName: string;
  baseRefName: string;
  /** Whose repository has the branch. */
  owner: string;
  mergeCommit?: { oid: string };
  threads: ReturnType<typeof thread>[];
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  labels: string[];
  events: object[];
  edits: object[];
  comments: { id: number; login: string; body: string }[];
}

export interface Request {
  method: string;
  /** A REST path with its query, or the text of a GraphQL query. */
  what: string;
  at: number;
}

export interface Reply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

export class GitHub {
  pulls: Pull[] = [];
  issues: Issue[] = [];
  requests: Request[] = [];
  permissions: Record<string, string> = { maintainer: "write", [VIEWER]: "admin", reader: "read" };
  /** The checks of a branch's latest commit. */
  checksOf: (branch: string) => ReturnType<typeof check>[] = () => [];
  log = "";
  /** May answer in GitHub's place. `proceed` has GitHub act on the request, and returns its answer. */
  intercept?: (request: Request, proceed: () => Reply) => Reply | undefined | Promise<Reply | undefined>;

  constructor(private readonly project: TestProject, readonly remote: string) {}

  /** Returns undefined where git fails. */
  git(...args: string[]) {
    const { env, bin } = this.project;
    const { status, stdout } = spawnSync(join(bin, "git"), ["-C", this.remote, ...args], { env, encoding: "utf8" });
    return status === 0 ? stdout.trim() : undefined;
  }

  branches = () => this.git("for-each-ref", "--format=%(refname:short)", "refs/heads")!.split("\n");
  file = (branch: string, path: string) => this.git("show", `${branch}:${path}`);
  issue = (number: number) => this.issues.find((issue) => issue.number === number)!;
  pullOf = (branch: string) => this.pulls.find(({ headRefName }) => headRefName.startsWith(branch))!;
  mergedTree = ({ baseRefName, headRefName }: Pull) => this.git("merge-tree", "--write-tree", baseRefName, headRefName);

  addPull(values: Partial<Pull> & Pick<Pull, "headRefName">) {
    const number = 7 + this.pulls.length;
    const usual = { title: "", body: "", state: "OPEN", isDraft: false, baseRefName: "main", owner: "team" };
    const pull = { ...usual, number, url: `${SITE}/pull/${number}`, threads: [], ...values };
    this.pulls.push(pull);
    return pull;
  }

  /** The base moves to `oid`, which by default is a squash. */
  merge(pull: Pull, oid = this.git("commit-tree", "-p", pull.baseRefName, "-m", pull.title, this.mergedTree(pull)!)!) {
    this.git("update-ref", `refs/heads/${pull.baseRefName}`, oid);
    Object.assign(pull, { state: "MERGED", mergeCommit: { oid } });
  }

  addIssue(values: Pick<Issue, "number" | "title"> & Partial<Issue>) {
    this.issues.push({ body: "", labels: [], events: [], edits: [], comments: [], ...values });
  }

  label(number: number, login: string, name = "ralph") {
    this.issue(number).labels.push(name);
    this.issue(number).events.push({ event: "labeled", label: { name }, actor: { login }, created_at: now() });
  }

  edit(number: number, login: string, body: string) {
    this.issue(number).body = body;
    this.issue(number).edits.unshift({ editor: { login }, editedAt: now() });
  }

  rename(number: number, login: string, title: string) {
    this.issue(number).title = title;
    this.issue(number).events.push({ event: "renamed", actor: { login }, created_at: now() });
  }

  comment(number: number, login: string, body: string) {
    const comment = { id: ++count, login, body };
    this.issue(number).comments.push(comment);
    return comment;
  }

  /** The texts of the comments that ralph has left. */
  ownComments = (number: number) =>
    this.issue(number).comments.filter(({ login }) => login === VIEWER).map(({ body }) => body);
}
