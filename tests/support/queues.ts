import { boxes, type StartOptions, type TestProject } from "./project.ts";
import { withIds } from "./night.ts";

/** Plans named `a.md` and so on, from such as `{ a: ["one", "two needs: one"] }`. */
export const plans = (specs: Record<string, string[]>, frontMatter = 'test_command: "true"') =>
  Object.fromEntries(
    Object.entries(specs).map((
      [name, ids],
    ) => [`${name}.md`, `---\n${frontMatter}\n---\n${boxes(...withIds(...ids))}`]),
  );

/** Runs a queue, or a run with --follow, and checks its exit code. The status's own reason is only its last run's. */
export async function runQueue(project: TestProject, code: number, args: string[], options?: StartOptions) {
  const outcome = await project.start(args, options).finished;
  if (outcome.code !== code) throw new Error(`ralph ${args.join(" ")} ended ${outcome.code}:\n${outcome.output}`);
  const { queue } = await project.status(options);
  const items = queue?.items ?? [];
  return { ...outcome, queue, items, states: items.map(({ state }: { state: string }) => state) };
}
