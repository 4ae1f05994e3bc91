// The project and the scripted model behind docs/guide.md and the README's picture.
import { RALPH, type TestProject } from "../../support/project.ts";
import { standInForGitHub } from "./github.ts";
import { realAgent } from "./in_project.ts";

const PLAN = `---
task: Make slugs from titles
test_command: npm test
---
Posts need readable addresses. Add no dependency.

- [ ] slugify() joins lower-case words with dashes, with a test <!-- id: slug -->
- [ ] Name the licence in README.md <!-- id: licence -->
- [ ] It drops accents, with a test <!-- id: accents --> <!-- needs: slug -->
`;

const code = (start: string) =>
  `export function slugify(title) {\n  const plain = ${start};\n  return plain.toLowerCase().split(/\\W+/).join("-");\n}\n`;

const test = (title: string, slug: string) =>
  `import assert from "node:assert";\nimport { slugify } from "../slug.js";\n\nassert.equal(slugify("${title}"), "${slug}");\n`;

/** The turns of an agent that writes these files, ticks its box and commits. */
const work = (
  id: string,
  files: Record<string, string>,
  subject: string,
  text: string,
) => [
  ...Object.entries(files).map(([write, content]) => ({
    tools: [{ shell: `cat > ${write} <<'END'\n${content}END` }],
    inputTokens: 14_000,
  })),
  {
    tools: [{
      shell: `sed -i '/id: ${id} /s/\\[ \\]/[x]/' RALPH_TASK.md && git add -A && git commit -qm '${subject}'`,
    }],
    inputTokens: 17_000,
  },
  { text, inputTokens: 19_000 },
];

const CONVERSATIONS = [
  [
    { tools: [{ write: "RALPH_TASK.md", content: PLAN }], inputTokens: 12_000 },
    { text: "The plan is written." },
  ],
  work(
    "slug",
    {
      "slug.js": code("title"),
      "test/slug.test.js": test("Hello World", "hello-world"),
    },
    "Add slugify",
    "Added slugify() and its test.",
  ),
  [{
    text: "<ralph>BLOCKED: Which licence? The repository names none.</ralph>",
    inputTokens: 11_000,
  }],
  work("accents", {}, "Drop accents", "Accents are handled."),
  work(
    "accents",
    {
      "slug.js": code('title.normalize("NFD").replace(/\\p{M}/gu, "")'),
      "test/accents.test.js": test("Crème brûlée", "creme-brulee"),
    },
    "Drop accents",
    "Accents are now dropped, with a test.",
  ),
  work(
    "last-look",
    {},
    "Review the slugs",
    "slugify() makes slugs, also from accented titles. The README still names no licence.",
  ),
  work(
    "licence",
    { "README.md": "# blog\n\nMIT licence.\n" },
    "Name the licence",
    "README.md names the MIT licence.",
  ),
  work("last-look", {}, "Review the slugs", "slugify() makes slugs, and the README names the MIT licence."),
];

export async function setUpGuide(project: TestProject) {
  project.commit({
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "README.md": "# blog\n",
    "test/first.test.js": "",
  });
  project.link("npm");
  project.program("ralph", `#!/bin/sh\nexec '${RALPH}' "$@"\n`);
  project.env.npm_config_update_notifier = "false";
  await realAgent(project, "claude", { conversations: CONVERSATIONS });
  return await standInForGitHub(project);
}
