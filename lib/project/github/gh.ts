import { Buffer } from "node:buffer";
import { MINUTE } from "../../core/text/duration.ts";
import { parseJson } from "../../core/text/json_text.ts";
import { UserError } from "../../core/user_error.ts";
import { runCommand, whyItFailed } from "../../system/command.ts";
import { CLOSING_GRACE } from "../../system/deadline.ts";
import { withoutFsmonitor } from "../../system/git_config.ts";
import { which } from "../../system/which.ts";

const PAGE = 100;
const UNATTENDED = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  GH_PAGER: "cat",
  NO_COLOR: "1",
  CLICOLOR_FORCE: "0",
};

/** GitHub's command-line program, in one folder. */
export class Gh {
  constructor(readonly dir: string, readonly signal: AbortSignal) {}

  /** `purpose` is the flag that needs it. */
  static assertInstalled(purpose: string): void {
    if (!which("gh")) {
      throw new UserError(
        `${purpose} needs GitHub's gh, which was not found on PATH. Install it, or leave ${purpose} out.`,
      );
    }
  }

  /** What it printed, and why it failed if it did. */
  async try(args: string[], input?: string): Promise<{ stdout: string; problem?: string }> {
    const chunks: Buffer[] = [];
    const onOutput = (chunk: Buffer, stream: string): unknown => stream === "stdout" && chunks.push(chunk);
    const limits = { timeout: 2 * MINUTE, grace: CLOSING_GRACE, signal: this.signal };
    const env = { ...UNATTENDED, ...withoutFsmonitor() };
    const result = await runCommand(["gh", ...args], { cwd: this.dir, env, input, onOutput, ...limits });
    return {
      stdout: Buffer.concat(chunks).toString(),
      problem: result.exitCode === 0 ? undefined : whyItFailed(result),
    };
  }

  async run(args: string[], input?: string): Promise<string> {
    const { stdout, problem } = await this.try(args, input);
    if (problem) throw new UserError(`\`gh ${args.slice(0, 2).join(" ")}\` failed: ${problem}`);
    return stdout;
  }

  async json<Answer>(args: string[]): Promise<Answer> {
    const answer = parseJson(await this.run(args));
    if (answer instanceof Object) return answer as Answer;
    throw new UserError(`\`gh ${args.slice(0, 2).join(" ")}\` gave no JSON. Upgrade gh, and try again.`);
  }

  /** The JSON that it printed, for a question that may have no answer. */
  async ask<Answer>(args: string[]): Promise<Answer | undefined> {
    return parseJson((await this.try(args)).stdout) as Answer | undefined;
  }

  /** Every page of a list of the repository's. */
  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; items.length === (page - 1) * PAGE; page++) {
      items.push(...await this.json<Item[]>(["api", `repos/{owner}/{repo}/${path}?per_page=${PAGE}&page=${page}`]));
    }
    return items;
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
}
