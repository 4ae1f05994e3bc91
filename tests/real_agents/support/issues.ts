// A project whose issues a scripted agent plans and works.
import { boxAgent } from "../../support/night.ts";
import type { TestProject } from "../../support/project.ts";
import type { Script } from "../../support/scripted_agent.ts";
import { standInForGitHub } from "./github.ts";

export const ISSUES = ["queue", "--label", "ralph"];
/** A look at the checks every half second. */
export const FOLLOW = ["--follow", "--follow-timeout", "1m"];

/** An issue titled "Want x" gets one box, whose id is x. */
export const planOneBox = [
  `id=$(sed -n 's/.*Want \\([a-z]*\\).*/\\1/p' "$PROMPT")`,
  `printf -- '---\\ntask: Add %s\\n---\\n- [ ] Build %s <!-- id: %s -->\\n' $id $id $id > RALPH_TASK.md`,
];

/** Each of `wants` is an issue, numbered from 1, which a maintainer has labelled. The planner's box is "". */
export async function withIssues(project: TestProject, wants: string[], scripts: Record<string, Script[]> = {}) {
  project.commit({ "README.md": "An app.\n" });
  boxAgent(project, { "": [planOneBox], ...scripts });
  const hub = await standInForGitHub(project);
  for (const [index, want] of wants.entries()) {
    hub.addIssue({ number: index + 1, title: `Want ${want}` });
    hub.label(index + 1, "maintainer");
  }
  return hub;
}
