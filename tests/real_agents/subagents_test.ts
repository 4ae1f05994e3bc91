import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { realAgent, toldIn } from "./support/in_project.ts";

const TASK = ".ralph/api.md";
const PERSONA = "You lay bricks, one at a time.";

const DEFINITIONS = {
  claude: {
    ".claude/agents/builder.md": `---\nname: builder\ndescription: Builds\n---\n${PERSONA}\n`,
  },
  opencode: {
    ".opencode/agents/builder.md": `---\ndescription: Builds\nmode: primary\n---\n${PERSONA}\n`,
  },
};

const finishes = (word: string) => [
  {
    tools: [{
      shell: `sed '/${word}/s/\\[ \\]/[x]/' ${TASK} > ticked.tmp && mv ticked.tmp ${TASK} && touch ${word}.txt`,
    }],
  },
  { text: `Finished ${word}.` },
];
const givesUp = [{ text: "I could not do it." }];

for (const name of ["claude", "opencode"] as const) {
  scenario(
    `${name}: each box gets a fresh agent of the named definition, and one that fails stays open`,
    async (project) => {
      project.commit({
        [TASK]: taskText("true", "Alpha", "Bravo", "Charlie"),
        ...DEFINITIONS[name],
      });
      const conversations = [
        finishes("Alpha"),
        givesUp,
        givesUp,
        finishes("Charlie"),
      ];
      const agent = await realAgent(project, name, { conversations });
      const { lastLine } = await project.ralph("jobs_failed", [
        "start",
        "api",
        "--use-subagents",
        "--subagent-agent",
        "builder",
      ]);

      assert.match(lastLine, /2 of 3 done, .* 1 needs you/);
      const assigned = conversations.map((_, index) => /this one box.*: (\w+)/.exec(toldIn(agent, index))?.[1]);
      assert.deepEqual(assigned, ["Alpha", "Bravo", "Bravo", "Charlie"]);
      const sent = agent.requests.map(({ body }) => JSON.stringify(body));
      assert.ok(sent.every((body) => body.includes(PERSONA)));
      assert.doesNotMatch(sent.at(-1)!, /Finished Alpha/);
    },
  );
}
