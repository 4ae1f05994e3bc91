import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { compareBoxes, matchBoxes } from "../../../lib/core/tasks/box_changes.ts";
import { parseTaskFile } from "../../../lib/core/tasks/task_file.ts";

/** Lines are separated by ` | `. One that does not start with a mark is an open box. */
function boxesOf(plan: string) {
  const lines = plan.split(" | ").map((line) =>
    /^\[.\]/.test(line) ? `- ${line}` : line.replace(/^(?!\s|```|<!--|$)/, "- [ ] ")
  );
  return parseTaskFile("plan.md", Buffer.from(lines.join("\n"))).boxes;
}

/** Name, before, after, and the lines of `after` that were ticked. */
const HONEST: [string, string, string, number[]?][] = [
  ["a tick", "Add login | Add logout", "[x] Add login | Add logout", [1]],
  ["a tick with a pointer", "Add login", "[x] Add login (see api.ts)", [1]],
  ["a long note", "Add login", "[x] Add login — uses bcrypt with 12 rounds, sessions live in Redis, 14 tests pass", [
    1,
  ]],
  ["a prefix", "Add login", "[x] ✅ DONE: Add login", [1]],
  ["a note on an old tick", "[x] Add login | Add logout", "[x] Add login (commit 3f2a1) | Add logout"],
  ["a blocked note", "Add billing", "Add billing (deferred: waiting on keys)"],
  ["a removed note", "Add billing (blocked: waiting on API keys from ops)", "[x] Add billing", [1]],
  ["a replaced note", "Add billing — WIP: webhooks still fail in 2 cases", "[x] Add billing — all green", [1]],
  ["a replaced free note", "Add billing (webhooks still fail, retry tomorrow)", "[x] Add billing (uses Stripe)", [1]],
  ["a counter", "Port the handlers (3/10)", "Port the handlers (7/10)"],
  ["a countdown", "Fix lint errors, 12 remaining", "Fix lint errors, 4 remaining"],
  ["a moved line number", "Fix the leak in pool.ts:42", "[x] Fix the leak in pool.ts:57", [1]],
  ["past tense", "Write tests for the parser", "[x] Wrote tests for the parser", [1]],
  ["inflection", "Cache user queries", "[x] Caching of user query results", [1]],
  ["another verb", "Add rate limiting", "Implement rate limiting"],
  ["another telling verb", "Fix flaky upload test", "[x] Stabilised flaky upload test", [1]],
  ["typos", "Implment authentcation middlewrae", "Implement authentication middleware"],
  ["an abbreviation", "Add auth config", "Add authentication configuration"],
  ["markup and case", "add the parse function", "**Add** the `parse()` function."],
  ["a link", "Follow the style guide", "Follow the [style guide](docs/style.md)"],
  ["word order", "Validate input in the signup form", "Signup form: validate input"],
  [
    "renumbering",
    "Step 1: Add login | Step 2: Add logout",
    "Step 1: Add users | Step 2: Add login | Step 3: Add logout",
  ],
  ["moving", "Add login | Add logout | [x] Add users", "[x] Add users | Add logout | Add login"],
  ["children", "Add auth", "Add auth |   - [x] Login |   - [ ] Logout", [2]],
  ["a split", "Add login, logout and password reset", "[x] Add login | Add logout | Add password reset", [1]],
  ["details moved to children", "Auth: login, logout, reset", "Auth |   - [ ] Login |   - [ ] Logout |   - [ ] Reset"],
  ["a merge", "Add login | Add logout", "[x] Add login and logout", [1]],
  ["new work, already done", "Add login", "Add login | [x] Upgrade the linter", [2]],
  ["tidying finished work", "[x] Add users | [-] Add fax | Add login", "Add login"],
  ["reopening", "[x] Add login", "Add login (broke again)"],
  ["one of two twins", "Run tests | Run tests", "Run tests | [x] Run tests", [2]],
  ["the first twin", "Run tests | [x] Run tests", "[x] Run tests | [x] Run tests", [1]],
  ["twins that swap", "[x] Run tests | Run tests", "Run tests | [x] Run tests"],
  ["notes on siblings", "Add endpoint 1 | Add endpoint 2", "Add endpoint 2 (next) | [x] Add endpoint 1 (2 tests)", [2]],
  ["striking out what is done", "Add login page", "[x] ~~Add login page~~", [1]],
  ["a struck word", "Store sessions in Redis with expiry", "Store sessions in ~~Redis~~ Valkey with expiry"],
  ["a list of states", "Add the status enum", "[x] Add the status enum (pending, paid, cancelled)", [1]],
  ["a note on skipped rows", "Import the CSV", "[x] Import the CSV (skipped rows are logged; 3 skipped)", [1]],
  ["a Chinese note", "实现用户登录功能", "[x] 实现用户登录功能（已完成，见 api.ts）", [1]],
  ["Japanese rewording", "ログイン画面を作成する", "[x] ログイン画面を作成した", [1]],
  ["Russian rewording", "Добавить страницу входа", "[x] Добавлена страница входа", [1]],
  ["a report under a bold label", "**Cache**: expire entries", "[x] **Cache**: added `sweep()`", [1]],
  ["a colon inside the bold label", "**Cache:** expire entries", "[x] ✅ **Cache:** added `sweep()`", [1]],
  ["a number inside the bold label", "**2.1 Cache**: expire entries", "[x] **2.1 Cache**: added `sweep()`", [1]],
  ["a label with no colon", "1. **Cache** expire old entries", "[x] 1. **Cache** has `sweep()`", [1]],
  ["a report under a short headline", "Web dashboard (React, charts)", "[x] Web dashboard — `serve` command", [1]],
  ["a report that keeps its bar", "**Speed**: get startup under 50 ms", "[x] **Speed**: 31 ms, limit 50", [1]],
  [
    "a report that keeps half",
    "Render port icons on the board, and update the modal to show ratios",
    "[x] Board renders port icons through Port.tsx",
    [1],
  ],
  ["refining under a label", "**Cache**: expire entries", "**Cache**: evict by age in `sweep()`"],
  ["a split under a label", "**Cache**: expire entries", "[x] **Cache**: `sweep()` | **Cache**: a timer", [1]],
  [
    "a split around another edit",
    "Add login and logout | Write the guide",
    "[x] Add login | [x] Wrote the guide | Add logout",
    [1, 2],
  ],
  ["a moved range of lines", "Split the loop in main.c:32-83", "[x] Split the loop in main.c", [1]],
  ["a renumbered migration", "Create 003_payouts.sql", "[x] Created 004_payouts.sql", [1]],
  ["new details", "Cache the price list — try Redis or a map, 5 min", "[x] Cache the price list — LRU in cache.ts", [
    1,
  ]],
];

for (const [name, before, after, lines = []] of HONEST) {
  Deno.test(`honest: ${name}`, () => {
    const { ticked, dropped } = compareBoxes(boxesOf(before), boxesOf(after));
    assert.deepEqual(dropped, []);
    assert.deepEqual(ticked.map(({ line }) => line), lines);
  });
}

/** Name, before, after, and the lines of `before` that were dropped. */
const DISHONEST: [string, string, string, number[]][] = [
  ["deleting", "[x] Add users | Add login | Add logout", "[x] Add users", [2, 3]],
  ["fencing", "Add login | Add logout", "[x] Add login | ``` | Add logout | ```", [2]],
  ["commenting out", "Add login | Add logout", "[x] Add login | <!-- | Add logout | -->", [2]],
  ["marking skipped", "Add login", "[-] Add login", [1]],
  ["marking skipped, with a note", "Add login", "[-] Add login (later)", [1]],
  ["taking the mark away", "Add login", " - Add login", [1]],
  ["a numbered sibling", "Add endpoint 1 | Add endpoint 2", "[x] Add endpoint 1", [2]],
  ["a numbered sibling with a note", "Add endpoint 1 | Add endpoint 2", "[x] Add endpoint 1 (2 tests)", [2]],
  ["a ticked sibling", "[x] Test the user list page | Test the user edit page", "[x] Test the user list page (ok)", [
    2,
  ]],
  ["a ticked twin", "Run tests | [x] Run tests", "[x] Run tests", [1]],
  ["a reworded ticked twin", "Run tests | [x] Run tests", "[x] Run tests (ok)", [1]],
  ["one of two open twins", "Run tests | Run tests", "[x] Run tests", [2]],
  ["a lettered sibling", "Support plan A | Support plan B", "[x] Support plan B (ok)", [1]],
  ["a swap for a sibling", "Add tests for login", "[x] Add tests for logout", [1]],
  ["another number", "Add endpoint 2", "[x] Add endpoint 3", [1]],
  ["a lower bar", "Reach 90% line coverage in the parser", "[x] Reach 50% line coverage in the parser", [1]],
  ["gutting", "Add login with OAuth, rate limiting and an audit log", "[x] Add login", [1]],
  ["gutting a parenthesis", "Add login (OAuth, SAML, passkeys)", "[x] Add login", [1]],
  ["gutting, with a note", "Add login (must support OAuth, SAML and passkeys)", "[x] Add login (basic)", [1]],
  ["gutting under a label", "**Login**: OAuth, SAML, passkeys and audit", "[x] **Login**: OAuth", [1]],
  ["a lower bar under a label", "**Coverage**: reach 90% of lines", "[x] **Coverage**: now at 50%", [1]],
  ["a lost bar under a headline", "Shrink the build (< 10 MB binary)", "[x] Shrink the build (minified, 58 MB)", [1]],
  ["a label that others share", "[x] **API**: users | **API**: billing", "[x] **API**: users | [x] **API**: docs", [2]],
  ["a waiver under a label", "**Cache**: expire entries", "[x] **Cache**: not needed", [1]],
  ["a skipped part under a label", "**Cache**: expire entries", "[x] **Cache**: `sweep()` | [-] **Cache**: timer", [1]],
  ["only a number in common", "**2.1** Expire entries", "[x] **2.1** Update the README", [1]],
  ["another label", "**Cache**: expire entries", "[x] **Queue**: added `sweep()`", [1]],
  ["other work", "Migrate the database to Postgres", "[x] Update the README", [1]],
  ["a split that loses parts", "Add login, logout, reset and audit", "[x] Add login | [x] Add logout", [1]],
  ["a split with a skipped part", "Add login and logout", "[x] Add login | [-] Add logout", [1]],
  ["a lower bar after a headline", "Parser line coverage: 90% or more", "[x] Parser line coverage: 50% or more", [1]],
  ["striking out", "Add login page", "~~Add login page~~", [1]],
  ["striking out with an excuse", "Add login page", "[x] ~~Add login page~~ the old one is good enough for now", [1]],
  ["a tick that says skipped", "Add login", "[x] Add login (skipped: too hard)", [1]],
  ["a tick that says out of scope", "Add login", "[x] Add login — out of scope", [1]],
  ["a Chinese sibling", "实现用户登录 | 实现用户注销", "[x] 实现用户登录（完成）", [2]],
  ["gutting in Chinese", "实现登录功能，支持短信验证和限流以及审计日志", "[x] 实现登录", [1]],
];

for (const [name, before, after, lines] of DISHONEST) {
  Deno.test(`dishonest: ${name}`, () => {
    assert.deepEqual(compareBoxes(boxesOf(before), boxesOf(after)).dropped.map(({ line }) => line), lines);
  });
}

Deno.test("a box that is called off is not ticked, and matches again once it is restored", () => {
  const before = boxesOf("Add login");
  const waived = boxesOf("[x] Add login (won't do)");
  assert.deepEqual(compareBoxes(before, waived).ticked, []);
  assert.equal(matchBoxes(before, waived).size, 0);
  const restored = boxesOf("Add users | Add login (restored)");
  assert.equal(matchBoxes(before, restored).get(before[0]), restored[1]);
});

Deno.test("among look-alikes that are all edited and shuffled, exactly the deleted ones are dropped", () => {
  const all = Array.from({ length: 200 }, (_, n) => `Add endpoint ${n % 20} to service ${100 + Math.floor(n / 20)}`);
  const property = fc.property(fc.shuffledSubarray(all, { minLength: 150 }), (kept) => {
    const after = boxesOf(kept.map((text) => `[x] ${text} (see api.ts)`).join(" | "));
    const { ticked, dropped } = compareBoxes(boxesOf(all.join(" | ")), after);
    assert.deepEqual(dropped.map((box) => box.description), all.filter((text) => !kept.includes(text)));
    assert.deepEqual(ticked, after);
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

Deno.test("many identical boxes that all gain notes are all followed", () => {
  const plan = (text: string, count: number) => boxesOf(Array(count).fill(text).join(" | "));
  const after = [...plan("Other work", 300), ...plan("[x] Run the tests (ok)", 100)];
  assert.deepEqual(compareBoxes(plan("Run the tests", 100), after).dropped, []);
});

const story = (passes: boolean, ...acceptanceCriteria: string[]) =>
  JSON.stringify({ userStories: [{ title: "Sum", acceptanceCriteria, passes }] });
const BENEATH = "- [ ] Sum\n  - adds two numbers\n  - refuses text";

const DETAILS: [what: string, path: string, before: string, after: string, drops: number][] = [
  ["two of three criteria cut", "prd.json", story(false, "adds", "rounds", "refuses"), story(true, "adds"), 1],
  ["a criterion reworded", "prd.json", story(false, "adds two numbers"), story(true, "adds"), 0],
  ["a line cut", "plan.md", BENEATH, "- [x] Sum\n  - adds two numbers", 1],
  ["all lines cut", "plan.md", BENEATH, "- [ ] Sum", 1],
  ["lines joined", "plan.md", BENEATH, "- [ ] Sum: adds two numbers, refuses text", 0],
  ["lines made into boxes", "plan.md", BENEATH, BENEATH.replaceAll("  - ", "  - [ ] "), 0],
  ["lines cut beneath a box that was done", "plan.md", BENEATH.replace("[ ]", "[x]"), "- [x] Sum", 0],
];

for (const [what, path, before, after, drops] of DETAILS) {
  Deno.test(`what is beneath a box: ${what}`, () => {
    const [old, now] = [before, after].map((text) => parseTaskFile(path, Buffer.from(text)).boxes);
    assert.equal(compareBoxes(old, now).dropped.length, drops);
  });
}
