// The lines that ralph puts into a function, run by each language's own tools.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import process from "node:process";
import "../support/parser.ts";
import { functionsIn } from "../../lib/core/syntax/functions.ts";
import { withProbes } from "../../lib/core/syntax/probes.ts";
import { ROOT, scenario } from "../support/project.ts";

/** Each prints what `twice` returns, and never calls `idle`. */
const PROGRAMS: [file: string, command: string, text: string, emptied: string][] = [
  [
    "a.cjs",
    "node a.cjs",
    "const twice = (a) => ({ a }).a * 2;\nfunction idle() { 'use strict' }\nconsole.log(twice(2));",
    "undefined",
  ],
  [
    "a.ts",
    `'${Deno.execPath()}' run -A --check a.ts`,
    "function twice(a: number | null): number { if (a === null) return 0; return a * 2; }\n" +
    "class A { constructor() {} idle = (): string => ''; }\nconsole.log(twice(2));",
    "undefined",
  ],
  [
    "a.py",
    "/usr/bin/python3 a.py",
    'def twice(a):\n\t"""Twice."""\n\treturn a * 2\ndef idle(): return 1\nprint(twice(2))',
    "None",
  ],
  [
    "a.go",
    "go run a.go",
    'package main\nimport "fmt"\nfunc twice(a int) (int, error) { return a * 2, nil }\nfunc idle() {}\nfunc main() { a, _ := twice(2); fmt.Println(a) }',
    "0",
  ],
  [
    "a.rs",
    "rustc a.rs && ./a",
    'fn twice(a: u8) -> Result<u8, ()> { Ok(a * 2) }\npub fn idle() {}\nfn main() { println!("{}", twice(2).unwrap()); }',
    "0",
  ],
  [
    "A.java",
    "java A.java",
    "class A { static int twice(int a) { return a * 2; } A() { this(1); } A(int idle) {}\n" +
    "public static void main(String[] args) { System.out.println(twice(2)); } }",
    "0",
  ],
  ["a.rb", "ruby a.rb", "def twice(a)\n  a * 2\nend\ndef idle; 1; end\np twice(2)", "nil"],
  ["a.sh", "sh -e a.sh", "twice() { echo $(($1 * 2)); }\nidle() {\n  :\n}\ntwice 2", ""],
];

for (const [file, command, text, emptied] of PROGRAMS) {
  scenario(`functions in ${file} leave marks, and can be emptied`, (project) => {
    const functions = functionsIn(file, text).map(({ name, entry }, at) => ({ name, entry, mark: `m${at}` }));
    const run = (empties: boolean) => {
      const probes = functions.map(({ name, entry, mark }) => ({
        entry,
        mark,
        empties: empties && /twice/.test(name),
      }));
      project.write({ [file]: withProbes(file, text, probes, project.agentDir) });
      const { PATH, HOME, RUSTUP_HOME = `${HOME}/.rustup` } = process.env;
      const env = {
        PATH: `${PATH}:${ROOT}/.cache/conda-toolchains/bin`,
        RUSTUP_HOME,
        HOME: project.home,
        NO_COLOR: "1",
        GOCACHE: `${ROOT}/.cache/go-build`,
        CGO_ENABLED: "0",
      };
      const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd: project.dir, env, encoding: "utf8" });
      assert.equal(status, 0, stderr);
      return stdout.trim();
    };
    assert.equal(run(false), "4");
    const ran = functions.filter(({ mark }) => fs.existsSync(`${project.agentDir}/${mark}`)).map(({ name }) => name);
    assert.match(ran.join(), /^(?:A\.)?twice(?:,(?:A\.)?main)?$/);
    assert.equal(run(true), emptied);
  });
}
