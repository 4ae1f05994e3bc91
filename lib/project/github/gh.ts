import { Buffer } from "node:buffer";
import { formatDuration, MINUTE } from "../../core/text/duration.ts";
import { type HttpReply, isRateLimit, nextPage, parseReply, retryWait } from "../../core/text/http_reply.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { runCommand, whyItFailed } from "../../system/command.ts";
import { CLOSING_GRACE, waitUnlessStopped } from "../../system/deadline.ts";
import { withoutFsmonitor } from "../../system/git_config.ts";
import { which } from "../../system/which.ts";

const UNATTENDED = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_PAGER: "cat",
  NO_COLOR: "1",
  CLICOLOR_FORCE: "0",
};

/** gh fills in the two names. */
export const REPOSITORY = "repos/{owner}/{repo}";

/** What gh printed, and why it failed if it did. */
export interface GhResult extends HttpReply {
  problem?: string;
}

interface GraphQlPage<Node> {
  data: {
    repository: Record<
      string,
      Record<string, { pageInfo: { hasNextPage: boolean; endCursor: string }; nodes: Node[] }>
    >;
  };
}

const failure = (args: string[], problem: string): UserError =>
  new UserError(`\`gh ${args.slice(0, 2).join(" ")}\` failed: ${problem}`);

function jsonOf<Answer>(args: string[], { body, problem }: GhResult): Answer {
  if (problem) throw failure(args, problem);
  const answer = parseJson(body);
  if (answer instanceof Object) return answer as Answer;
  throw new UserError(`\`gh ${args.slice(0, 2).join(" ")}\` gave no JSON. Upgrade gh, and try again.`);
}

/** GitHub's command-line program, in one folder. It waits out rate limits and short outages, and tells `onWait`. */
export class Gh {
  constructor(readonly dir: string, readonly signal: AbortSignal, private readonly onWait: (text: string) => void) {}

  /** `purpose` is the flag that needs it. */
  static assertInstalled(purpose: string): void {
    if (!which("gh")) {
      throw new UserError(
        `${purpose} needs GitHub's gh, which was not found on PATH. Install it, or leave ${purpose} out.`,
      );
    }
  }

  /** For a request that does no harm if it is made twice. */
  async try(args: string[], input?: string): Promise<GhResult> {
    for (let retries = 0;; retries++) {
      const result = await this.once(args, input);
      if (!await this.waitToRetry(result, retries)) return result;
    }
  }

  async run(args: string[], input?: string): Promise<string> {
    const { body, problem } = await this.try(args, input);
    if (problem) throw failure(args, problem);
    return body;
  }

  /** A request that fails may have taken effect all the same, so `find` looks for what it made before it is repeated. */
  async create(args: string[], input: string, find: () => Promise<string | undefined>): Promise<string> {
    for (let retries = 0;; retries++) {
      const result = await this.once(args, input);
      if (!result.problem) return result.body;
      if (!await this.waitToRetry(result, retries)) throw failure(args, result.problem);
      const made = await find();
      if (made !== undefined) return made;
    }
  }

  async json<Answer>(args: string[]): Promise<Answer> {
    return jsonOf(args, await this.try(args));
  }

  /** The JSON that it printed, for a question that may have no answer. */
  async ask<Answer>(args: string[]): Promise<Answer | undefined> {
    const { body, problem } = await this.try(args);
    return problem ? undefined : parseJson(body) as Answer | undefined;
  }

  /** Every page of a list of the repository's. `key` names the list, where a page is an object round it. */
  async list<Item>(path: string, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    let page: string | undefined = `${REPOSITORY}/${path}${path.includes("?") ? "&" : "?"}per_page=100`;
    while (page) {
      const result = await this.try(["api", page]);
      const answer = jsonOf<Item[] & Record<string, Item[]>>(["api", page], result);
      items.push(...key ? answer[key] : answer);
      page = nextPage(result);
    }
    return items;
  }

  /** Every page of one list of an issue's or a pull request's. `nodes` are the fields of each item. */
  async connection<Node>(of: "issue" | "pullRequest", number: number, list: string, nodes: string): Promise<Node[]> {
    const query = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
      repository(owner: $owner, name: $repo) { ${of}(number: $number) { ${list}(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor } nodes { ${nodes} }
      } } }
    }`;
    const variables = ["-F", "owner={owner}", "-F", "repo={repo}", "-F", `number=${number}`];
    const found: Node[] = [];
    for (let after: string[] | undefined = []; after;) {
      const page: GraphQlPage<Node> = await this.json([
        "api",
        "graphql",
        "-f",
        `query=${query}`,
        ...variables,
        ...after,
      ]);
      const { pageInfo, nodes } = page.data.repository[of][list];
      found.push(...nodes);
      after = pageInfo.hasNextPage ? ["-f", `after=${pageInfo.endCursor}`] : undefined;
    }
    return found;
  }

  /** `gh auth status` would fail for any stale account, and pass where the remote is not on GitHub. */
  async assertLoggedIn(): Promise<void> {
    const { problem } = await this.try(["repo", "view", "--json", "name"]);
    if (problem) {
      throw new UserError(
        `gh cannot reach this repository: ${problem}\nRun \`gh auth login\`, or set GH_TOKEN, and try again.`,
      );
    }
  }

  private async once(args: string[], input?: string): Promise<GhResult> {
    const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    const onOutput = (chunk: Buffer, stream: "stdout" | "stderr"): unknown => printed[stream].push(chunk);
    const limits = { timeout: 2 * MINUTE, grace: CLOSING_GRACE, signal: this.signal };
    const env = { ...UNATTENDED, ...withoutFsmonitor() };
    const argv = ["gh", ...args, ...args[0] === "api" ? ["--include"] : []];
    const result = await runCommand(argv, { cwd: this.dir, env, input, onOutput, ...limits });
    const reply = parseReply(Buffer.concat(printed.stdout).toString());
    if (result.exitCode === 0) return reply;
    return { ...reply, problem: whyItFailed({ ...result, output: Buffer.concat(printed.stderr).toString() }) };
  }

  /** Returns false where the result is final. */
  private async waitToRetry({ problem, headers }: GhResult, retries: number): Promise<boolean> {
    if (!problem) return false;
    const lacksHeaders = isRateLimit(problem) && Object.keys(headers).length === 0;
    const wait = retryWait(problem, lacksHeaders ? await this.graphQlLimit() : headers, retries, Date.now());
    if (wait === undefined) return false;
    this.onWait(`GitHub gets another try in ${formatDuration(wait)}: ${oneLine(problem)}`);
    return await waitUnlessStopped(wait, this.signal, CLOSING_GRACE);
  }

  /** Only `gh api` shows headers. Its other commands use GraphQL, and this question counts against no limit. */
  private async graphQlLimit(): Promise<HttpReply["headers"]> {
    const { body } = await this.once(["api", "rate_limit"]);
    const answer = parseJson(body) as { resources?: { graphql?: { remaining: number; reset: number } } } | undefined;
    const { remaining, reset } = answer?.resources?.graphql ?? {};
    return { "x-ratelimit-remaining": `${remaining}`, "x-ratelimit-reset": `${reset}` };
  }
}
