import assert from "node:assert/strict";
import { docx, paragraph, pdf, textPage } from "../support/documents.ts";
import { boxes, scenario } from "../support/project.ts";
import { commitAll, realAgent, toldIn } from "./support/in_project.ts";

/** Ticks a box with the few tools that a prompt project has. Every turn costs the same. */
const tickAndCommit = (name: string) => [
  { tools: [{ read: "@fix_plan.md" }] },
  {
    tools: [{
      name: "Edit",
      args: {
        file_path: "@fix_plan.md",
        old_string: `[ ] ${name}`,
        new_string: `[x] ${name}`,
      },
    }],
  },
  { tools: [{ shell: commitAll(name) }] },
  { text: `Finished ${name}.` },
];

scenario(
  "a prompt project resumes its own session, and is charged only the increase",
  async (project) => {
    project.commit({
      "PROMPT.md": "Work through the plan.",
      "@fix_plan.md": boxes("One", "Two", "Three"),
    });
    const ours = ["One", "Two", "Three"].flatMap(tickAndCommit);
    const script = {
      conversations: [ours, {
        match: "the user's own chat",
        turns: [{ text: "Hello." }],
      }],
    };
    const { requests } = await realAgent(project, "claude", script);
    await project.ralph("max_iterations", ["-n", "1"]);
    const { session_id } = project.json(".ralph_session");
    const { cost_usd: oneIteration } = await project.report();
    // This becomes Claude Code's latest session in the folder.
    await project.spawn(["/bin/sh", "-c", "claude -p"], {
      input: "the user's own chat",
    }).finished;
    await project.ralph(0);

    assert.deepEqual(
      requests.map(({ conversation }) => conversation).join(""),
      "0000100000000",
    );
    assert.ok(
      JSON.stringify(requests.at(-1)!.body.metadata).includes(session_id),
    );
    assert.ok(oneIteration > 0);
    assert.equal(
      ((await project.report()).cost_usd / oneIteration).toFixed(2),
      "2.00",
    );
  },
);

scenario(
  "without a sandbox, Claude Code can write, edit, commit and run the check, and no more",
  async (project) => {
    project.commit({
      "PROMPT.md": "Work.",
      "@fix_plan.md": boxes("One"),
      "check.sh": "echo checked $(cat one.txt)",
    });
    const agent = await realAgent(project, "claude", [
      { tools: [{ write: "one.txt", content: "fine\n" }] },
      { tools: [{ shell: "sh check.sh" }] },
      { tools: [{ shell: "touch forbidden.txt" }] },
      ...tickAndCommit("One"),
    ]);
    const { stdout } = await project.ralph(0, ["--check", "sh check.sh", "--no-sandbox"]);

    assert.match(toldIn(agent, 0), /checked fine/);
    assert.equal(
      project.git("show", "--format=%s", "--name-only"),
      "ralph: One\n\n@fix_plan.md\none.txt",
    );
    assert.ok(!project.exists("forbidden.txt"));
    assert.match(stdout, /DENIED.*--allowed-tools/);
  },
);

const documents = [
  ["till.docx", docx(paragraph("The till adds up.")), "specs/source.html"],
  ["till.pdf", pdf([textPage("The till adds up.")]), "specs/source.txt"],
] as const;

for (const [file, content, source] of documents) {
  scenario(
    `import turns ${file} into a project that ralph then runs`,
    async (project) => {
      project.write({ [file]: content });
      const files = {
        "PROMPT.md": "Build a till.\n",
        "@fix_plan.md": boxes("Add"),
        "specs/requirements.md": "Sums.\n",
      };
      const writes = Object.entries(files).map(([write, content]) => ({
        write,
        content,
      }));
      const conversion = [{ tools: [{ read: source }] }, { tools: writes }, {
        text: "Written.",
      }];
      const agent = await realAgent(project, "claude", {
        conversations: [conversion, tickAndCommit("Add")],
      });
      await project.ralph(0, ["import", file]);
      assert.match(agent.requests[1].input, /The till adds up\./);

      assert.match(
        (await project.ralph(0, [], { cwd: "till" })).lastLine,
        /^Done: 1 box/,
      );
      assert.match(toldIn(agent, 1), /Build a till\./);
      assert.equal(
        project.git("-C", "till", "log", "--format=%s"),
        "ralph: Add\nStart the project",
      );
    },
  );
}
