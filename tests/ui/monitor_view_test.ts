import assert from "node:assert/strict";
import { render } from "../../lib/ui/monitor/render.ts";
import { FIRST_VIEW, pressKey } from "../../lib/ui/monitor/view.ts";
import { screen, snapshot } from "./monitor_state.ts";

const state = snapshot({ activity: Array.from({ length: 100 }, (_, index) => `[12:00:00] 🟢 SAY line ${index}.`) });

/** A key is its name, a character, or the whole of it. */
function press(...keys) {
  let view = FIRST_VIEW;
  const actions = [];
  for (const key of keys) {
    const whole = typeof key === "object" ? key : /^[a-z]{2,}$/.test(key) ? { name: key, text: "" } : { text: key };
    const [next, action] = pressKey(view, whole, render(state, view, { columns: 80, rows: 24 }).windows);
    view = next;
    if (action) actions.push(action);
  }
  return { view, actions, shown: screen(state, 80, 24, view) };
}

const ctrl = (name) => ({ name, text: "", ctrl: true });

Deno.test("keys ask for what they say", () => {
  const kinds = press("p", "z", ctrl("l"), ctrl("c"), "q").actions.map(({ kind }) => kind);
  assert.deepEqual(kinds, ["pause", "redraw", "interrupt", "quit"]);
});

Deno.test("while a message is typed, letters are not commands", () => {
  const { actions } = press("s", "x", ctrl("u"), ..."quip ", "👨‍👩‍👧", "backspace", "漢", "return");
  assert.deepEqual(actions, [{ kind: "steer", text: "quip 漢" }]);
  for (const end of ["escape", ctrl("c")]) assert.deepEqual(press("s", "a", end, "return").actions, []);
  assert.deepEqual(press("s", "backspace", " ", "return").actions, []);
  assert.match(press("s", ..."漢".repeat(100), "!").shown, /Steer: 漢+!█$/);
});

Deno.test("an answer and a skip begin with the box that asks", () => {
  const [answering] = pressKey(FIRST_VIEW, { text: "a" }, [], "token");
  assert.deepEqual(pressKey({ ...answering, draft: `${answering.draft}yes` }, { name: "return", text: "" }, [])[1], {
    kind: "answer",
    text: "token yes",
  });
  const [skipping] = pressKey(FIRST_VIEW, { text: "x" }, [], "token");
  assert.deepEqual(pressKey(skipping, { name: "return", text: "" }, [])[1], { kind: "skip", text: "token" });
});

Deno.test("a paste is never a command", () => {
  assert.deepEqual(press({ text: "p", pasted: true }).actions, []);
  assert.equal(press("s", { text: "one\r\ntwo", pasted: true }).view.draft, "one two");
});

Deno.test("a list scrolls within its ends, and follows the run again at the bottom", () => {
  assert.match(press().shown, /line 99\./);
  assert.doesNotMatch(press("up").shown, /line 99\./);
  assert.match(press("home", "pageup", "k").shown, /1-\d of 100, End follows.*\n.*line 0\./);
  for (const keys of [["up", "down"], ["home", "end"], ["pageup", "pagedown"]]) {
    assert.equal(press(...keys).view.top, undefined);
  }
});

Deno.test("tab goes round the lists, and any key closes the help", () => {
  assert.match(press("tab").shown, /Errors ↕/);
  assert.match(press("tab", "tab").shown, /Boxes ↕/);
  assert.match(press("?").shown, /the loop goes on/);
  assert.deepEqual(press("?", "p"), { ...press(), view: { ...FIRST_VIEW, help: false, note: undefined } });
});
