import assert from "node:assert/strict";
import {
  creditCheck,
  creditUser,
  divideAtStart,
  followUsersFiles,
  isMidRebase,
  noteOperation,
} from "../../../lib/engine/workspace/ownership.ts";

type Prints = Record<string, string>;

const snapshot = (dirty: Prints, operation?: { name: string; id: string }) => ({
  dirty: new Map(Object.entries(dirty)),
  operation,
});
const owners = (facts = {}) => ({
  inFlight: false,
  usersFiles: {},
  agentsFiles: {},
  checksFiles: {},
  reverted: {},
  ...facts,
});

const AT_START: [string, object, Prints, Prints][] = [
  ["a file that ralph has not seen is the user's", {}, { a: "1" }, { a: "1" }],
  ["one that is as an agent left it is not", { agentsFiles: { a: "1" } }, { a: "1" }, {}],
  ["nor is one that is as the check left it", { checksFiles: { a: "1" } }, { a: "1" }, {}],
  ["one that has changed since is", { agentsFiles: { a: "1" } }, { a: "2" }, { a: "2" }],
  ["one that the user has committed is nobody's", { usersFiles: { a: "1" } }, {}, {}],
  ["after a crash, a new file is the agent's", { inFlight: true }, { a: "1" }, {}],
  ["and the user's stays theirs", { inFlight: true, usersFiles: { a: "1" } }, { a: "2" }, { a: "2" }],
];

for (const [name, facts, dirty, usersFiles] of AT_START) {
  Deno.test(`at the start: ${name}`, () => {
    const record = owners(facts);
    divideAtStart(record, snapshot(dirty));
    assert.deepEqual(record.usersFiles, usersFiles);
  });
}

// The files before and after, and which are the user's, or the check's, if the user or the check made that change.
const BETWEEN: [string, Prints, Prints, Prints, Prints][] = [
  ["a new file", {}, { a: "1" }, { a: "1" }, { a: "1" }],
  ["an agent's file that stays as it is", { a: "1" }, { a: "1" }, {}, {}],
  ["an agent's file that changes", { a: "1" }, { a: "2" }, { a: "2" }, {}],
  ["a file that becomes clean", { a: "1" }, {}, {}, {}],
];

for (const [name, before, after, usersFiles, checksFiles] of BETWEEN) {
  Deno.test(`between two agents: ${name}`, () => {
    const [byUser, byCheck] = [owners(), owners()];
    creditUser(byUser, snapshot(before), snapshot(after), () => false);
    creditCheck(byCheck, snapshot(before), snapshot(after));
    assert.deepEqual([byUser.usersFiles, byCheck.checksFiles, byCheck.usersFiles], [usersFiles, checksFiles, {}]);
  });
}

Deno.test("ralph's own files are never credited to the user", () => {
  const record = owners();
  creditUser(record, snapshot({}), snapshot({ own: "1" }), () => true);
  assert.deepEqual(record.usersFiles, {});
});

Deno.test("a reverted file is the user's again only when it comes back as it was", () => {
  const record = owners({ reverted: { same: "1", other: "1" } });
  followUsersFiles(record, snapshot({ same: "1", other: "2" }));
  assert.deepEqual([record.usersFiles, record.reverted], [{ same: "1" }, { other: "1" }]);
});

Deno.test("a rebase belongs to whoever began it", () => {
  const record = owners();
  const seen = ([["1", false], ["1", true], ["2", true], ["2", false]] as const).map(([id, byAgent]) => {
    noteOperation(record, snapshot({}, { name: "rebase", id }), byAgent);
    return isMidRebase(record);
  });
  assert.deepEqual(seen, [false, false, true, true]);
});
