// Tiny projects that are installed or built with real tools. In each, `add` works and has a test, and `mul` is wrong.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { LANGUAGES } from "./languages.ts";
import { ROOT, type TestProject } from "./project.ts";

export interface Toolchain {
  check: string;
  files: Record<string, string>;
  /** The file with both functions. */
  code: string;
  /** A test of `mul`. */
  newTest: [path: string, text: string];
  /** Puts the tools on the PATH. */
  equip(project: TestProject): void;
  /** What the user ran once, before the first commit. */
  install: string;
  /** What the user's build writes outside the project, from their home. */
  elsewhere?: string;
}

function linkFrom(folder: string, project: TestProject, ...tools: string[]) {
  for (const tool of tools) {
    assert.ok(fs.existsSync(join(ROOT, folder, tool)), `The tests need ${tool}. .ci/run shows how to install it.`);
    fs.symlinkSync(fs.realpathSync(join(ROOT, folder, tool)), join(project.bin, tool));
  }
}

const FROM_CONDA = ".cache/conda-toolchains/bin";
const FROM_NPM = "tests/slow/runners/node_modules/.bin";

const jsTest = (name: string, result: number) =>
  `require("node:assert").equal(require("calc").${name}(2, 3), ${result});\n`;

/** The tests are in one package, and find the other by its name. */
const workspace = (version: string, app: object = {}) => ({
  files: {
    ".gitignore": "node_modules\n.pnp.*\n.yarn\n",
    "package.json": JSON.stringify({ name: "root", private: true, workspaces: ["packages/*"] }),
    "packages/calc/package.json": JSON.stringify({ name: "calc", version: "1.0.0" }),
    "packages/calc/index.js": "exports.add = (a, b) => a + b;\nexports.mul = (a, b) => a - b;\n",
    "packages/app/package.json": JSON.stringify({ name: "app", dependencies: { calc: version, ...app } }),
    "packages/app/test/add.test.js": jsTest("add", 5),
  },
  code: "packages/calc/index.js",
  newTest: ["packages/app/test/mul.test.js", jsTest("mul", 6)] as [string, string],
});

const runningEach = (node: string) => `for test in packages/app/test/*.js; do ${node} "$test" || exit 1; done`;

const pyTest = (name: string, result: number) =>
  `import unittest\n\nimport calc\n\n\nclass Test(unittest.TestCase):\n    def test_${name}(self):\n        self.assertEqual(calc.${name}(2, 3), ${result})\n`;

const python = (backend: string, requires: string) => ({
  files: {
    ".gitignore": "__pycache__\n*.egg-info\n.venv\n",
    "pyproject.toml":
      `[project]\nname = "calc"\nversion = "1"\n\n[build-system]\nrequires = ["${requires}"]\nbuild-backend = "${backend}"\n`,
    "src/calc/__init__.py": "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a - b\n",
    "tests/test_add.py": pyTest("add", 5),
  },
  code: "src/calc/__init__.py",
  newTest: ["tests/test_mul.py", pyTest("mul", 6)] as [string, string],
});

const rustTest = (name: string, result: number) =>
  `#[test]\nfn ${name}s() {\n    assert_eq!(calc::${name}(2, 3), ${result});\n}\n`;

const goTest = (name: string, result: number) =>
  `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${name}(2, 3) != ${result} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;

const cTest = (name: string, result: number) =>
  `#include <assert.h>\nint ${name}(int, int);\nint main(void) {\n  assert(${name}(2, 3) == ${result});\n}\n`;

const CMAKE_LISTS = `cmake_minimum_required(VERSION 3.20)
project(calc C)
enable_testing()
add_library(calc OBJECT calc.c)
file(GLOB tests CONFIGURE_DEPENDS tests/*.c)
foreach(test \${tests})
  get_filename_component(name \${test} NAME_WE)
  add_executable(\${name} \${test} $<TARGET_OBJECTS:calc>)
  add_test(\${name} \${name})
endforeach()
`;

/** Packs a dependency beside the project. */
const PACK =
  `mkdir ../dep && echo '{"name":"dep","version":"1.0.0"}' > ../dep/package.json && : > ../dep/index.js && ` +
  "(cd .. && npm pack --silent ./dep)";

const YARN = workspace("workspace:*", { dep: "file:../../../dep-1.0.0.tgz" });
const PNPM = workspace("workspace:*");

/** By their names in the table of docs/copies.md. */
export const TOOLCHAINS: Record<string, Toolchain> = {
  "npm workspaces": {
    ...workspace("1.0.0"),
    check: runningEach("node"),
    equip: (project) => project.link("node", "npm"),
    install: "npm install --offline --no-audit",
  },
  "pnpm workspaces": {
    ...PNPM,
    files: { ...PNPM.files, "pnpm-workspace.yaml": "packages: [packages/*]\nupdateNotifier: false\n" },
    check: `pnpm exec sh -c '${runningEach("node")}'`,
    equip(project) {
      project.link("node");
      linkFrom(FROM_NPM, project, "pnpm");
    },
    install: "pnpm install --offline",
  },
  "Yarn PnP": {
    ...YARN,
    // The dependency is in Yarn's cache, which `.pnp.cjs` names by a relative path.
    files: { ...YARN.files, "packages/app/test/add.test.js": `require("dep");\n${jsTest("add", 5)}`, "yarn.lock": "" },
    check: `yarn exec sh -c '${runningEach("node")}'`,
    equip(project) {
      project.link("node", "npm");
      linkFrom(FROM_NPM, project, "yarn");
      Object.assign(project.env, { YARN_ENABLE_TELEMETRY: "0", YARN_ENABLE_NETWORK: "0" });
    },
    install: `${PACK} && yarn install`,
  },
  "An editable Python install": {
    ...python("setuptools.build_meta", "setuptools"),
    check: ".venv/bin/python -m unittest discover -s tests",
    equip: LANGUAGES.pytest.equip,
    install: "/usr/bin/python3 -m venv --without-pip --system-site-packages .venv && " +
      ".venv/bin/python -m pip install -q --no-index --no-build-isolation -e .",
  },
  uv: {
    ...python("uv_build", "uv_build"),
    check: "uv run python -m unittest discover -s tests",
    equip(project) {
      linkFrom(FROM_CONDA, project, "uv");
      const environment = join(project.home, ".cache/calc");
      Object.assign(project.env, {
        UV_OFFLINE: "1",
        UV_PYTHON: "/usr/bin/python3",
        UV_PROJECT_ENVIRONMENT: environment,
      });
    },
    install: "uv sync",
    elsewhere: ".cache/calc",
  },
  cargo: {
    check: "cargo test --offline --quiet --tests",
    files: {
      "Cargo.toml": `${LANGUAGES.cargo.files["Cargo.toml"]}\n[lib]\ntest = false\n\n[profile.dev]\ndebug = false\n`,
      "src/lib.rs":
        "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\npub fn mul(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
      "tests/add.rs": rustTest("add", 5),
    },
    code: "src/lib.rs",
    newTest: ["tests/mul.rs", rustTest("mul", 6)],
    equip(project) {
      LANGUAGES.cargo.equip(project);
      project.env.CARGO_TARGET_DIR = join(project.home, "target");
    },
    install: "cargo test --offline --quiet --tests",
    elsewhere: "target",
  },
  Go: {
    check: "go test -vet=off ./...",
    files: {
      ".gitignore": "go.work\n",
      "go.mod": "module calc\n\ngo 1.22\n",
      "calc.go":
        "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\nfunc Mul(a, b int) int {\n\treturn a - b\n}\n",
      "add_test.go": goTest("Add", 5),
    },
    code: "calc.go",
    newTest: ["mul_test.go", goTest("Mul", 6)],
    equip(project) {
      linkFrom(FROM_CONDA, project, "go");
      // Building Go's own library once takes longer than all of this test.
      const cache = join(fs.realpathSync(join(ROOT, ".cache")), "go-build");
      Object.assign(project.env, { GOCACHE: cache, GOPROXY: "off", GOTOOLCHAIN: "local", CGO_ENABLED: "0" });
    },
    install: 'go telemetry off && go work init "$PWD"',
  },
  CMake: {
    check: "cmake --build build && ctest --test-dir build",
    files: {
      ".gitignore": "build\n",
      "CMakeLists.txt": CMAKE_LISTS,
      "calc.c": "int add(int a, int b) {\n  return a + b;\n}\n\nint mul(int a, int b) {\n  return a - b;\n}\n",
      "tests/add_test.c": cTest("add", 5),
    },
    code: "calc.c",
    newTest: ["tests/mul_test.c", cTest("mul", 6)],
    equip(project) {
      project.link("cc", "ld", "as", "make", "uname");
      linkFrom(FROM_CONDA, project, "cmake", "ctest");
    },
    install: "cmake -B build && cmake --build build",
  },
};

const NPM = TOOLCHAINS["npm workspaces"];

/** mise reads a project's `[env]` only where the user has trusted that path. */
export const MISE: Toolchain = {
  ...NPM,
  files: { ...NPM.files, "mise.toml": '[env]\nRUNNER = "node"\n' },
  check: `mise exec -- sh -c '${runningEach('"$RUNNER"')}'`,
  equip(project) {
    NPM.equip(project);
    linkFrom(FROM_CONDA, project, "mise");
    Object.assign(project.env, { MISE_OFFLINE: "1", MISE_DISABLE_UPDATE_WARNING: "1" });
  },
  install: `${NPM.install} && mise trust && mise exec -- sh -c :`,
};
