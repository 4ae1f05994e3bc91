import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { realAgent, toldIn } from "./support/in_project.ts";

const PLAN = `---
task: Shout and whisper
test_command: node --check text.js && node --test
prove_command: node --test
---
Callers want to change a text's case.

- [ ] May old() go? <!-- id: may --> <!-- human -->
- [ ] Add shout() and whisper(), with a test <!-- id: case --> <!-- needs: may -->
- [ ] Name them in README.md <!-- id: docs --> <!-- needs: case -->

## The repository, for agents

One test file runs with \`node FILE\`.
`;

const CODE = `export function shout(text) {
  return text.toUpperCase();
}

export function whisper(text) {
  return text.toLowerCase();
}
`;

const testOf = (name: string, result: string) => ({
  write: `test/${name}.test.js`,
  content: `import assert from "node:assert";\nimport { ${name} } from "../text.js";\n\n` +
    `assert.equal(${name}("Hi"), "${result}");\n`,
});

const handIn = (id: string, text: string) => [
  {
    tools: [{ shell: `sed -i '/id: ${id} /s/\\[ \\]/[x]/' RALPH_TASK.md && git add -A && git commit -qm 'Do ${id}'` }],
  },
  { text },
];

scenario(
  "Claude Code goes from a plan with a question to a last look that leaves nothing untested",
  async (project) => {
    project.commit({
      "package.json": '{ "type": "module" }\n',
      "text.js": "export const old = 1;\n",
      "test/a.test.js": "",
    });
    const agent = await realAgent(project, "claude", {
      conversations: [
        [{ tools: [{ shell: "echo tried-$((6 * 7))" }] }, { tools: [{ write: "RALPH_TASK.md", content: PLAN }] }, {
          text: "Planned.",
        }],
        [
          { tools: [{ shell: `cat > text.js <<'END'\n${CODE}END` }, testOf("shout", "HI")] },
          ...handIn("case", "Both are in text.js."),
        ],
        [{ tools: [{ write: "README.md", content: "shout, whisper\n" }] }, ...handIn("docs", "Named.")],
        [{ tools: [testOf("whisper", "hi")] }, ...handIn("last-look", "It adds two functions, and each has a test.")],
      ],
    });

    assert.match((await project.ralph(0, ["plan", "change case"])).stdout, /It passes\.[^]*ralph answer may/);
    assert.match(toldIn(agent, 0), /tried-42/);
    const planned = agent.requests.length;
    await project.ralph("needs_person");
    assert.equal(agent.requests.length, planned);

    await project.ralph(0, ["answer", "may", "Yes, remove it"]);
    await project.ralph(0, ["resume"]);
    assert.match(toldIn(agent, 1), /One test file runs with[^]*Answer: Yes, remove it/);
    assert.match(toldIn(agent, 2), /It said: Both are in text\.js/);
    assert.match(toldIn(agent, 3), /Answer: Yes, remove it[^]*text\.js:5 whisper/);

    const { boxes, last_look } = await project.report();
    assert.deepEqual(boxes.flatMap(({ untested }) => untested), []);
    assert.deepEqual(boxes.flatMap(({ untested_unknown }) => untested_unknown ?? []), []);
    assert.equal(last_look, "It adds two functions, and each has a test.");
  },
);
