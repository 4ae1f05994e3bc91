import { join } from "node:path";
import { parseJson } from "../../core/text/json_text.ts";
import { UserError } from "../../core/user_error.ts";
import { lastLines } from "../../core/text/plain_text.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { listFolder, readBytes } from "../../system/files.ts";
import { type Gh, REPOSITORY } from "./gh.ts";
import { headOf } from "./remotes.ts";

const [START, END] = ["<!-- ralph:start -->", "<!-- ralph:end -->"];
const OWN_PART = new RegExp(`^${START}\\r?$[^]*?^${END}`, "m");
/** GitHub refuses a body over 65,536 characters. */
const MOST_CHARACTERS = 65_000;
const MOST_OF_A_TEXT = 10_000;

export interface PullRequest {
  branch: string;
  /** Left to gh, which takes the default branch, when the run began on `branch` itself. */
  base?: string;
  title: string;
  /** The top of a new body. People may edit it afterwards. */
  introduction: string;
  /** ralph's own part, in at most so many characters. */
  report(most: number): string;
  isDraft: boolean;
  /** Without news the body stays: a run on a fresh machine knows less than the one that wrote it. */
  hasNews: boolean;
}

export interface KnownPullRequest {
  url: string;
  number: number;
  body: string;
  state: string;
  isDraft: boolean;
  headRefOid: string;
  mergeCommit: { oid: string } | null;
}

/** A branch's open pull request, or else its latest. */
export async function pullRequestOf(gh: Gh, branch: string): Promise<KnownPullRequest | undefined> {
  const fields = "url,number,body,state,isDraft,headRefOid,mergeCommit";
  const { body, problem } = await gh.try(["pr", "view", "--json", fields, "--", await headOf(gh, branch)]);
  if (problem && !/no pull requests found/.test(problem)) throw new UserError(`\`gh pr view\` failed: ${problem}`);
  return parseJson(body) as KnownPullRequest | undefined;
}

function templateIn(root: string): string {
  const paths = [".github", ".", "docs"].flatMap((folder) =>
    listFolder(join(root, folder)).filter((name) => /^pull_request_template\.(?:md|txt)$/i.test(name)).map((name) =>
      join(root, folder, name)
    )
  );
  return decodeText((paths[0] && readBytes(paths[0])) || new Uint8Array());
}

/** `body` with ralph's part made anew, and all else as it is. */
export function withReport(body: string, report: PullRequest["report"]): string {
  const part = `${START}\n${report(Math.max(2000, MOST_CHARACTERS - body.replace(OWN_PART, "").length))}${END}`;
  return OWN_PART.test(body) ? body.replace(OWN_PART, () => part) : `${body.trimEnd()}\n\n${part}`;
}

/** Opens a branch's pull request, or updates its open one. `root` has the template. */
export async function openPullRequest(
  gh: Gh,
  root: string,
  request: PullRequest,
): Promise<{ url: string; isDraft: boolean }> {
  const { branch, base, title, introduction, report, isDraft } = request;
  const known = await pullRequestOf(gh, branch);
  if (known?.state === "OPEN") {
    if (!request.hasNews && known.isDraft === isDraft) return { url: known.url, isDraft };
    const closes = /^Closes #\d+\./.exec(introduction)?.[0];
    const closing = closes && !known.body.includes(closes) ? `${closes}\n` : "";
    // `gh pr edit` also asks for the pull request's projects, which not every token may read.
    const path = `${REPOSITORY}/pulls/${known.number}`;
    await gh.run(["api", path, "--method", "PATCH", "-F", "body=@-"], withReport(closing + known.body, report));
    if (known.isDraft !== isDraft) await gh.run(["pr", "ready", known.url, ...isDraft ? ["--undo"] : []]);
    return { url: known.url, isDraft };
  }
  const [top, bottom] = [introduction, templateIn(root)].map((text) =>
    text.slice(0, MOST_OF_A_TEXT).replaceAll(START, "").trim()
  );
  const body = withReport([top, `${START}\n${END}`, bottom].filter(Boolean).join("\n\n"), report);
  const head = await headOf(gh, branch);
  const flags = ["--head", head, ...base ? ["--base", base] : [], "--title", title, ...isDraft ? ["--draft"] : []];
  const printed = await gh.create(["pr", "create", ...flags, "--body-file", "-"], body, async () => {
    const made = await pullRequestOf(gh, branch);
    return made?.state === "OPEN" ? made.url : undefined;
  });
  return { url: lastLines(printed, 1), isDraft };
}
