import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { selectBoxes } from "../../../lib/core/tasks/select_box.ts";
import { parseTaskFile, setMark } from "../../../lib/core/tasks/task_file.ts";

const MARKS = { pending: " ", completed: "x", skipped: "-" };
const parse = (path: string, text: string) => parseTaskFile(path, Buffer.from(text));
const json = (value: unknown) => JSON.stringify(value, null, 2);

/** Each box as "[mark] id wording<needs", indented by its depth. */
const outline = (path: string, text: string) =>
  parse(path, text).boxes.map(({ status, id, description, needs, depth }) =>
    `${" ".repeat(depth)}[${MARKS[status]}] ${id ?? "_"} ${description}${needs ? `<${needs}` : ""}`
  );

const TAGS = json({
  master: { tasks: [{ id: 1, title: "A", status: "done" }] },
  next: { tasks: [{ id: 1, title: "B", status: "pending" }] },
});

const PLANS: [string, string, string[]][] = [
  [
    "prd.json",
    json({
      userStories: [{ id: "US-1", title: "A", passes: false, dependsOn: ["US-2"] }, {
        id: "US-2",
        title: "B",
        passes: true,
      }],
    }),
    ["[ ] US-1 A<US-2", "[x] US-2 B"],
  ],
  ["a.json", json([{ id: "b", name: "B", passes: false, dependsOn: ["a"] }]), ["[ ] b B<a"]],
  ["feature_list.json", json([{ description: "A", steps: ["s"], passes: false }]), ["[ ] _ A"]],
  ["PRD.json", json({ features: [{ name: "A", tested: true }, { name: "B", tested: false }] }), ["[x] _ A", "[ ] _ B"]],
  ["PRD.json", json({ items: [{ title: "A", passes: false, tested: true }] }), ["[ ] _ A"]],
  [
    "tasks.json",
    json({
      master: {
        tasks: [
          { id: 1, title: "A", status: "cancelled", subtasks: [{ id: 1, title: "a", status: "pending" }] },
          {
            id: 2,
            title: "B",
            status: "in-progress",
            dependencies: [1],
            subtasks: [
              { id: 1, title: "b", status: "done" },
              { id: 2, title: "c", status: "pending", dependencies: [1] },
            ],
          },
        ],
      },
    }),
    ["[-] 1 A", " [-] 1.1 a", "[ ] 2 B<1", " [x] 2.1 b", " [ ] 2.2 c<2.1"],
  ],
  ["tasks.json", json({ tasks: [{ id: 1, title: "A", status: "pending" }] }), ["[ ] 1 A"]],
  ["tasks.json#next", TAGS, ["[ ] 1 B"]],
  ["tasks.yaml", "tasks:\n  - title: A # first\n    completed: true\n  - title: 'B'\n", ["[x] _ A", "[ ] _ B"]],
  ["tasks.yml", "tasks:\n  api:\n  - {title: A, completed: false}\n  web:\n  - title: B\n    completed:\n", [
    "[ ] _ A",
    "[ ] _ B",
  ]],
  ["tasks.md", "- [x] T001 A\n- [ ] T002 [P] B (depends on T001)\n", [
    "[x] T001 T001 A",
    "[ ] T002 T002 [P] B (depends on T001)<T001",
  ]],
  ["openspec/changes/x/tasks.md", "## 1. One\n- [ ] 1.1 A\n- [x] 1.2 B\n", ["[ ] 1.1 1.1 A", "[x] 1.2 1.2 B"]],
  ["openspec/changes/x/tasks.md", "- [-] 1.1 A\n", ["[ ] 1.1 1.1 A"]],
  [".kiro/specs/x/tasks.md", "- [-] 4. A\n  - [ ] 4.1 B\n  - [ ]* 4.2 C\n", [
    "[ ] 4 4. A",
    " [ ] 4.1 4.1 B",
    " [-] 4.2 4.2 C",
  ]],
  ["docs/plans/x.md", "### Task 1: One\n- [ ] A\n- [ ] B\n### Task 2: Two\n- [ ] C\n", [
    "[ ] task1 A",
    " [ ] _ B",
    "[ ] task2 C",
  ]],
  ["notes.md", "- [-] 4. A\n### Task 1: One\n- [ ] B\n- [ ] C\n", ["[-] _ 4. A", "[ ] _ B", "[ ] _ C"]],
];

for (const [path, text, expected] of PLANS) {
  Deno.test(`${path} reads as ${expected.join(", ")}, however it is saved`, () => {
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
      assert.equal(parse(path, saved).refusal, undefined);
      assert.deepEqual(outline(path, saved), expected);
    }
  });

  Deno.test(`a tick in ${path} with ${expected.join(", ")} changes one line, and one box`, () => {
    const { boxes } = parse(path, text);
    for (
      const box of boxes.filter(({ status, depth }) =>
        status === "pending" && (depth > 0 || !text.includes("subtasks"))
      )
    ) {
      const ticked = Buffer.from(setMark(path, Buffer.from(text), box, true)).toString();
      assert.deepEqual(
        parse(path, ticked).boxes.map(({ status }) => status),
        boxes.map((other) => other === box ? "completed" : other.status),
      );
      // A flag that was missing takes a line of its own.
      const [before, after] = [text, ticked].map((one) => one.split("\n"));
      assert.ok(
        before.filter((line) => !after.includes(line)).length <= 1 && after.length - before.length <= 1,
        ticked,
      );
    }
  });
}

const REFUSED: [string, string, RegExp][] = [
  [
    "a.json",
    json({ userStories: [{ title: "A" }], features: [{ name: "B", passes: false }] }),
    /both as prd\.json and as a feature list/,
  ],
  ["a.json", json({ tasks: [{ title: "A", status: "done", completed: false }] }), /both as Taskmaster and as ralphy/],
  ["a.json", json({ todo: ["A"] }), /has no list/],
  ["a.json", json([{ name: "A", done: true, tested: false }]), /either "done" or "tested"/],
  ["a.json", json({ tasks: [{ title: "A", status: "nearly" }] }), /"nearly"\. Write one of pending/],
  ["a.json", '[{"name": "A", "passes": true, "passes": false}]', /given twice/],
  ["a.json", TAGS, /master, next, and none is chosen/],
  ["a.json#gone", TAGS, /the chosen one, gone, has none/],
  ["a.yaml", "tasks:\n- title: A\n  completed: yes\n", /true or false/],
  ["a.yaml", "tasks:\n- title: A\n  Completed: true\n", /"Completed" is not "completed"/],
  ["a.yaml", "tasks:\n- title: A\n  completed: &c false\n- title: B\n  completed: *c\n", /alias/],
  ["a.yaml", "tasks:\n- title: A\n---\ntasks:\n- title: B\n", /not valid YAML/],
  ["a.yaml", "tasks:\n- Add login\n", /has no list/],
  ["a.yaml", "notes: |\n  - [x] a\n", /has no list/],
];

for (const [path, text, message] of REFUSED) {
  Deno.test(`${path} is refused with ${message}: ${JSON.stringify(text).slice(0, 40)}`, () => {
    assert.match(parse(path, text).refusal?.message ?? "", message);
  });
}

Deno.test("spec-kit's phases run in order, and only its [P] boxes side by side", () => {
  const { boxes } = parse(
    "tasks.md",
    "## Phase 1\n- [ ] T001 A\n- [ ] T002 [P] B\n- [ ] T003 [P] C\n## Phase 2\n- [ ] T004 [P] D\n",
  );
  assert.deepEqual(boxes.map(({ group }) => group), [1, 2, 2, 3]);
  assert.deepEqual(selectBoxes(boxes, ({ id }) => id === "T001").map(({ id }) => id), ["T002", "T003"]);
});

const VALIDATIONS: [string, string | undefined][] = [
  ["- `a`\n- Lint: `b` (must pass)", "a && b"],
  ["```sh\n# all\n$ a  # quick\n\nb | c\n```", "a && (b | c)"],
  ["- go test ./...\n- golangci-lint run", "go test ./... && golangci-lint run"],
  [
    "1. Tests: CI=1 npm test\n2. **Lint:** ./lint.sh  # quick\n3. Run ruff check .",
    "CI=1 npm test && ./lint.sh && ruff check .",
  ],
  ["Run these after each task:\n\n    make test", "make test"],
  ["- `a`\n- make lint\n- All must pass\n- look at the page", "a && make lint"],
  ["- All tests pass", undefined],
  ["- run the tests", undefined],
  ["- Run `a` and `b`", undefined],
  ["- Coverage of `src/auth` above 80%", undefined],
];

for (const [section, check] of VALIDATIONS) {
  Deno.test(`ralphex's ${JSON.stringify(section)} is ${check ?? "refused"}`, () => {
    const { frontMatter, refusal } = parse("a.md", `## Validation Commands\n${section}\n\n### Task 1: A\n- [ ] A\n`);
    assert.deepEqual([frontMatter.test_command, refusal?.line], [check, check ? undefined : 2]);
  });
}

Deno.test("of a Backlog.md task's front matter, the title and ralph's own keys are read", () => {
  const theirs = "id: TASK-1\ntitle: Log in\nstatus: To Do\ncreated_date: '2026-01-02'\nlabels: []\npriority: high";
  const { frontMatter } = parse("backlog/tasks/task-1 - Log-in.md", `---\n${theirs}\nmax_cost: 5\n---\n- [ ] #1 A\n`);
  assert.deepEqual(frontMatter, { task: "Log in", max_cost: 5 });
});
