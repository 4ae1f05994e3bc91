import assert from "node:assert/strict";
import fc from "fast-check";
import { parseResetTime } from "../../lib/agents/reset_time.ts";

const NOW = "2026-12-25T08:45:00Z";

/** The local zone is New York, where it is 03:45. */
const CASES: [message: string, expected: string | undefined, now?: string][] = [
  ["You've hit your 5-hour limit · resets 10:41am (UTC)", "2026-12-25T10:41Z"],
  ["You've hit your limit · resets 4:50am (Europe/Rome)", "2026-12-26T03:50Z"],
  ["resets 12am (Asia/Kolkata)", "2026-12-25T18:30Z"],
  ["resets 12pm (America/Argentina/Buenos_Aires)", "2026-12-25T15:00Z"],
  ["5-hour limit reached ∙ resets 5am", "2026-12-25T10:00Z"],
  ["Your limit will reset at 17:30 UTC.", "2026-12-25T17:30Z"],
  ["resets Dec 28, 8:01pm (UTC)", "2026-12-28T20:01Z"],
  ["resets Jan 2 at 9am (UTC)", "2027-01-02T09:00Z"],
  ["or try again at 10:41 AM.", "2026-12-25T15:41Z"],
  ["or try again at Dec 28th, 2026 5:47\u202fPM.", "2026-12-28T22:47Z"],
  ["Your limits will reset when your monthly cycle ends on 1/17/2027.", "2027-01-17T05:00Z"],
  ["resets at 2026-12-26T01:02:03+01:00", "2026-12-26T00:02:03Z"],
  ["Try again in ~120 min.", "2026-12-25T10:45Z"],
  ["Your quota will reset after 2h0m0s.", "2026-12-25T10:45Z"],
  ["try again in 2 days 3 hours and 5 minutes", "2026-12-27T11:50Z"],
  ["Please retry in 1.5s", "2026-12-25T08:45:01.500Z"],
  ["Please try again in 20ms.", "2026-12-25T08:45:00.020Z"],
  ["Claude AI usage limit reached|1798195285", "2026-12-25T10:41:25Z"],
  ['{"message":"Try again in 5 min","resets_at":1798195285}', "2026-12-25T10:41:25Z"],
  // Only just passed, also across midnight and the new year.
  ["resets 8:44am (UTC)", "2026-12-25T08:44Z"],
  ["resets 11:59pm (UTC)", "2026-12-25T23:59Z", "2026-12-26T00:01Z"],
  ["resets Dec 31, 11:59pm (UTC)", "2026-12-31T23:59Z", "2027-01-01T00:01Z"],
  // The clocks change in between.
  ["resets 4am", "2027-03-14T08:00Z", "2027-03-14T04:00Z"],
  ["resets 4am", "2026-11-01T09:00Z", "2026-11-01T03:00Z"],
  ["The usage limit has been reached at 10:41am", undefined],
  ["Please try again later.", undefined],
  ["try again in 3 months", undefined],
  ["resets 5am (Mars/Olympus)", undefined],
  ["resets 25:00", undefined],
];

for (const [message, expected, now = NOW] of CASES) {
  Deno.test(`"${message}" at ${now} means ${expected}`, () => {
    assert.equal(parseResetTime(message, Date.parse(now), "America/New_York"), expected && Date.parse(expected));
  });
}

Deno.test("a time within the next hours is read back from its zone's clock", () => {
  const zones = fc.constantFrom("UTC", "Asia/Kathmandu", "Pacific/Kiritimati", "Pacific/Honolulu");
  fc.assert(
    fc.property(zones, fc.nat(525_600), fc.nat(23 * 60), (timeZone, minute, ahead) => {
      const now = Date.parse(NOW) + minute * 60_000;
      const reset = now + ahead * 60_000;
      const clock = new Date(reset).toLocaleTimeString("en-US", { timeZone, timeStyle: "short" });
      assert.equal(parseResetTime(`resets ${clock} (${timeZone})`, now), reset);
    }),
    { seed: 1 },
  );
});
