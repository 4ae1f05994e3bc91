import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { withHonestPipelines } from "../../../lib/core/checks/pipelines.ts";
import { which } from "../../../lib/system/which.ts";

/** The check, its exit code and what it prints. */
type Row = [string, number, string?];

const ANY_SHELL: Row[] = [
  ["false | tail -5", 1],
  ["false|cat", 1],
  ["echo a | tail -5", 0, "a\n"],
  ["(echo a; exit 3) | tee /dev/null | tail -1 | cat", 3, "a\n"],
  ["(echo a >&2; exit 3) 2>&1 | tail", 3, "a\n"],
  ["(echo a >&2; exit 3) |& tail", 3, "a\n"],
  ["(echo a >&2)|&cat", 0, "a\n"],
  ["false | sort | tail", 1],
  ["false | LC_ALL=C /bin/cat > /dev/null", 1],
  ["false | (tail -1)", 1],
  ["false | { tail -1; }", 1],
  ["false | tee $(echo /dev/null; true)", 1],
  ["true | cat /no/such/file", 1],
  ["exit 4 | cat", 4],
  ["sh -c 'kill -PIPE $$' | cat", 141],
  ["true && false | tail", 1],
  ["false | tail && echo a", 1],
  ["false | tail || echo a", 0, "a\n"],
  ["cd /; pwd | cat; false | tail", 1, "/\n"],
  ["(cd / && false | tail)", 1],
  ["((false | cat)|cat)|cat; echo $?", 0, "1\n"],
  ["{ echo a; false | cat; } | tail", 1, "a\n"],
  ["for x in a b; do echo $x; false; done | tail -1", 1, "b\n"],
  ["if false | cat; then echo a; else echo b | cat; fi", 0, "b\n"],
  ["f() { false | cat; }; f", 1],
  ["case cat in a|cat) false | cat;; (b|tail) true;; esac", 1],
  ["case a in a) false; esac | cat", 1],
  ["! false | cat", 0],
  ["false | # it's long\n  tail # | head", 1],
  ["false \\\n | tail\n", 1],
  ["set -eu; (false; echo a) | cat; echo b", 1],
  ["set -eu; echo a | cat; echo b", 0, "a\nb\n"],
  ["false; echo $? | cat", 0, "1\n"],
  ["s=a; w=b; true | cat; echo $s$w", 0, "ab\n"],
  ["exec 7>&1; echo a >&7 | cat", 0, "a\n"],
  ['echo "$(echo ")" | cat)" ${x:-a|b} done | cat', 0, ") a|b done\n"],
  ["cat <<'E' | tail -1\nit's\nfalse | tail\nE\nfalse | cat", 1, "false | tail\n"],
  ["sh <<-E |\n\texit 3\n\tE\ntail", 3],
  ["yes | grep -q y && echo a | tail", 0, "a\n"],
  ["yes | head -1; false | tail", 1, "y\n"],
  ["yes | grep -q y | cat", 0],
  ["echo a | grep -q y | cat", 1],
  ["(yes; exit 1) | head -1 | tee /dev/null", 0, "y\n"],
  ["yes | sh -c 'read x' | tail", 0],
];

const BASH_ONLY: Row[] = [
  ["[[ cat =~ ^(a|cat)$ && a ]] | cat", 0],
  ["[[ a = b ]] | cat", 1],
  ["function f { false | cat; }; f", 1],
  ["cat <(echo a) &> /dev/null | tail; cat <<< $'it\\'s' | cat; false | cat", 1, "it's\n"],
  ["false | tail &> /dev/null", 1],
  ["false | tee >(cat)", 1],
  ["time { false; } | cat", 1],
  ["set -o pipefail; false | cat", 1],
  ["false | cat; exit ${PIPESTATUS[0]}", 1],
];

for (const [shell, rows] of [["sh", ANY_SHELL], ["bash", [...ANY_SHELL, ...BASH_ONLY]]] as const) {
  for (const [check, code, output = ""] of rows) {
    Deno.test(`${shell} exits ${code} for ${JSON.stringify(check)}`, () => {
      const options = { encoding: "utf8", env: { PATH: "/usr/bin:/bin" } } as const;
      const { status, stdout, stderr } = spawnSync(which(shell)!, ["-c", withHonestPipelines(check)], options);
      assert.deepEqual([status, stdout], [code, output], stderr);
    });
  }
}

const UNTOUCHED = [
  "npm test",
  "cat log | grep -q ok",
  "a | tail -5 | head -1",
  "a | catalog",
  "a | (cat; true)",
  "a || cat log",
  "a >| cat",
  `echo 'a | tail' "b | tee" c \\| cat # d | cat`,
  "x=$(a | tail -1) y=`b | cat`",
  "sh <<E\na | tail\nE",
  "a | tail 'never closed",
  "(a | tail",
  "a | tail; fi",
  "| tail",
  "a | tail |",
];

for (const check of UNTOUCHED) {
  Deno.test(`leaves ${JSON.stringify(check)} as it is`, () => assert.equal(withHonestPipelines(check), check));
}
