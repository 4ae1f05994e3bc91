// Small projects with real test runners, and an agent that makes one change to them.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { ROOT, taskText, type TestProject } from "./project.ts";
import { commit, onlyTick } from "./scripted_agent.ts";

/** Null deletes a file. */
export type Files = Record<string, string | null>;

export const nodeTest = (name: string, body: string, from = "../src/math.js") =>
  `const test = require("node:test");\nconst assert = require("node:assert");\nconst math = require("${from}");\n\ntest("${name}", () => {\n  ${body}\n});\n`;

export const ADD_JS = "exports.add = (a, b) => a + b;\n";
export const ADD_PY = "def add(a, b):\n    return a + b\n";
export const ADD_RS = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n";

export const LANGUAGES = {
  node: {
    check: "node --test",
    files: { "src/math.js": ADD_JS, "test/add.test.js": nodeTest("adds", "assert.equal(math.add(1, 2), 3);") },
    equip: (project: TestProject) => project.link("node"),
  },
  jest: {
    check: "jest",
    files: { "package.json": '{\n  "jest": {\n    "watchman": false\n  }\n}\n', "src/math.js": ADD_JS },
    equip(project: TestProject) {
      project.link("node");
      fs.symlinkSync(join(ROOT, "tests/slow/runners/node_modules/.bin/jest"), join(project.bin, "jest"));
    },
  },
  pytest: {
    check: "python3 -m pytest -q",
    files: {
      ".gitignore": "__pycache__\n.pytest_cache\n",
      "calc.py": ADD_PY,
      "tests/test_add.py": "import calc\n\n\ndef test_add():\n    assert calc.add(1, 2) == 3\n",
    },
    equip: (project: TestProject) => fs.symlinkSync("/usr/bin/python3", join(project.bin, "python3")),
  },
  cargo: {
    check: "cargo test --offline --quiet --lib --tests",
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": ADD_RS,
      "tests/add.rs": "#[test]\nfn adds() {\n    assert_eq!(calc::add(1, 2), 3);\n}\n",
    },
    equip(project: TestProject) {
      project.link("cc", "ld", "as");
      // Past rustup's proxies, which need the user's home.
      const bin = join(execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim(), "bin");
      for (const tool of ["cargo", "rustc"]) fs.symlinkSync(join(bin, tool), join(project.bin, tool));
    },
  },
};

export interface Case {
  language?: keyof typeof LANGUAGES;
  box?: string;
  /** In place of the language's. */
  check?: string;
  /** What the project has beyond the language's files. */
  given?: Record<string, string>;
  change: Files;
}

/** One iteration that makes the change and ticks the box. Returns the report. */
export async function tryChange(project: TestProject, tried: Case) {
  const { language = "node", box = "Multiply", check = LANGUAGES[language].check, given, change } = tried;
  const { files, equip } = LANGUAGES[language];
  equip(project);
  project.commit({ "RALPH_TASK.md": taskText(check, box), ...files, ...given });
  const written = Object.entries(change).filter(([, text]) => text !== null);
  project.write(
    Object.fromEntries(
      [["keep", ""], ...written.map(([path, text]) => [`new/${path}`, text])].map((
        [path, text],
      ) => [join(project.agentDir, path!), text!]),
    ),
  );
  const deleted = Object.keys(change).filter((path) => change[path] === null);
  project.claude([
    written.length > 0 ? 'cp -R "$AGENT/new/." .' : "",
    `rm -f ${deleted.join(" ")}`,
    onlyTick(),
    commit,
  ]);
  await project.start(["once"]).finished;
  return await project.report();
}
