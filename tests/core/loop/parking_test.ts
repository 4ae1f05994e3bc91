import assert from "node:assert/strict";
import fc from "fast-check";
import { freshCounters } from "../../../lib/core/loop/counters.ts";
import { decide, decideAfterParking } from "../../../lib/core/loop/decide.ts";
import { type Box, isOpen, tally } from "../../../lib/core/tasks/box.ts";
import { orderProblem } from "../../../lib/core/tasks/order_problem.ts";
import { partsOf, selectBoxes } from "../../../lib/core/tasks/select_box.ts";
import { POLICY, WORKING } from "../../support/outcomes.ts";

const anyPlan = fc.array(
  fc.record({ nests: fc.boolean(), needs: fc.array(fc.nat(7), { maxLength: 1 }), kind: fc.nat(9) }),
  { minLength: 1, maxLength: 8 },
).map((rows) =>
  rows.map(({ nests, needs, kind }, index): Box => ({
    key: `b${index}`,
    id: `b${index}`,
    line: index + 1,
    description: `Box ${index}`,
    depth: Number(nests && index > 0),
    status: kind === 0 ? "completed" : "pending",
    human: kind === 1,
    needs: needs.filter((need) => need < rows.length && need !== index).map((need) => `b${need}`),
  }))
).filter((boxes) => !orderProblem(boxes));

const ENDINGS = {
  ticks: { ticked: 1, progress: true },
  idles: { progress: false },
  isBlocked: { progress: false, markers: { blocked: "why" } },
  isBlockedAfterWork: { progress: true, markers: { blocked: "why" } },
  circles: { progress: false, gutter: "going round" },
  crashes: { progress: false, failure: { kind: "other", message: "oops" } },
};

const anyEndings = fc.array(fc.constantFrom(...Object.values(ENDINGS), ENDINGS.ticks), { minLength: 1 });

Deno.test("for any plan and outcomes, no box starts before what it needs is done, and the run ends", () => {
  let dependants = 0;
  const holds = fc.property(anyPlan, anyEndings, fc.constantFrom("box", "part", "family"), (plan, endings, unit) => {
    const boxes = structuredClone(plan);
    const parked = new Set<Box>();
    const whole = (box: Box) => [box, ...partsOf(box, boxes)];
    let counters = freshCounters();
    for (let launch = 0;; launch++) {
      const [focus] = selectBoxes(boxes, (box) => parked.has(box), unit);
      const status = () => ({ ...WORKING, boxes: tally(boxes) });
      if (!focus || decideAfterParking(status(), counters, POLICY)) return;
      assert.ok(launch < 3 * boxes.length, "it does not end");

      const work = whole(focus).filter(isOpen);
      const parent = focus.depth > 0 ? boxes.findLast(({ depth, line }) => depth === 0 && line < focus.line)! : focus;
      for (const box of [...work, parent].filter(isOpen)) {
        assert.ok(!box.human && !parked.has(box));
        const needed = box.needs!.flatMap((id) => whole(boxes.find((other) => other.id === id)!));
        dependants += needed.length;
        assert.deepEqual(
          needed.filter((need) => isOpen(need) && !whole(box === parent ? parent : focus).includes(need)),
          [],
        );
      }

      const ending = endings[launch % endings.length];
      if (ending === ENDINGS.ticks) { for (const box of work) box.status = "completed"; }
      const outcome = { ...status(), ...ending, focus: work[0] };
      const [next, decision] = decide(counters, outcome, POLICY);
      if (decision.next === "stop") return assert.equal(tally(boxes).open, 0, decision.stop.reason);
      if (decision.parked) parked.add(work[0]);
      counters = next;
    }
  });
  fc.assert(holds, { seed: 16, numRuns: 600 });
  assert.ok(dependants > 100, "the property was hardly put to the test");
});

Deno.test("a box starts with the circuit closed, but only once between two steps forward", () => {
  let counters = freshCounters();
  const parkings = [..."aabba"].map((key) => {
    const [next, { parked }] = decide(
      counters,
      { ...WORKING, progress: false, focus: { key, status: "pending" } },
      POLICY,
    );
    counters = next;
    return parked?.reason;
  });
  assert.deepEqual(parkings, [undefined, undefined, undefined, undefined, "stagnation_detected"]);
});
