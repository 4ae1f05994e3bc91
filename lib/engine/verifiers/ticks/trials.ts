import process from "node:process";
import type { CheckResult } from "../../../core/loop/outcome.ts";
import { entriesAs, type Versions, writeEntries } from "../../checkpoint/take_back.ts";
import { asTrial, runCheck } from "../../run/run_check.ts";
import type { Copy } from "../../run/scratch.ts";
import type { Evidence } from "../verifier.ts";

/** Runs the check in a scratch copy of the files as they are, with some of them taken back. A string says why it cannot. */
export class Trials {
  private copy?: Promise<Copy | string>;
  private whole?: CheckResult | string;

  constructor(private readonly evidence: Evidence) {}

  /** The copy differs from the project in ways that ralph cannot know, so a failure there means nothing unless this passes. */
  async withAll(): Promise<CheckResult | string> {
    return this.whole ??= await this.without([], "the check in a copy, with the change");
  }

  async without(files: Versions[], what: string): Promise<CheckResult | string> {
    const { run, workspace, workspace: { spec: { project } }, emit } = this.evidence;
    const copy = await (this.copy ??= run.scratch.copyOf(project, run.signal));
    if (typeof copy === "string") return copy;
    const { place } = workspace.files!;
    const intoCopy = (text = ""): string => text.replace(pathPattern(place.repo.root), () => copy.root);
    const moved = Object.entries(process.env).filter(([, value]) => intoCopy(value) !== value);
    const env = {
      ...Object.fromEntries(moved.map(([name, value]) => [name, intoCopy(value)])),
      PWD: copy.dir,
      PYTHONDONTWRITEBYTECODE: "1",
    };
    if (files.length > 0) await writeEntries(place, copy.root, entriesAs(files, "without"));
    const result = await runCheck(run, intoCopy(workspace.check), copy.dir, asTrial(what, emit), "copy", env);
    if (files.length > 0) await writeEntries(place, copy.root, entriesAs(files, "now"));
    return result.exitCode === null ? "the check did not finish in the copy" : result;
  }
}

/** The path as a whole, and not as the start of another name. */
const pathPattern = (path: string): RegExp =>
  new RegExp(`(?<![\\w./-])${path.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}(?![\\w.-])`, "g");
