import { parseJson } from "../../core/text/json_text.ts";
import { isRateLimit } from "../../core/text/http_reply.ts";
import { UserError } from "../../core/user_error.ts";
import { type Gh, REPOSITORY } from "./gh.ts";

/** Missing for an account that has been deleted. */
export type Person = { login: string } | null | undefined;

/** Who can write to the repository. To be a member or a collaborator is not enough: either may have only read access. */
export class Writers {
  /** Those who were asked about, and cannot. */
  readonly outsiders = new Set<string>();
  /** Those of whom GitHub would not say. It tells only someone who can push. */
  readonly unknown = new Set<string>();
  private readonly writers = new Set<string>();

  constructor(private readonly gh: Gh) {}

  async has(person: Person): Promise<boolean> {
    if (!person) return false;
    const { login } = person;
    if (![this.writers, this.outsiders, this.unknown].some((known) => known.has(login))) {
      (await this.groupOf(login)).add(login);
    }
    return this.writers.has(login);
  }

  private async groupOf(login: string): Promise<Set<string>> {
    const path = `${REPOSITORY}/collaborators/${encodeURIComponent(login)}/permission`;
    const { body, problem } = await this.gh.try(["api", path]);
    if (!problem) {
      const { permission = "" } = (parseJson(body) ?? {}) as { permission?: string };
      return ["admin", "write"].includes(permission) ? this.writers : this.outsiders;
    }
    if (/\b404\b/.test(problem)) return this.outsiders;
    if (/\b403\b/.test(problem) && !isRateLimit(problem)) return this.unknown;
    throw new UserError(`gh cannot tell whether ${login} has write access: ${problem}`);
  }
}
