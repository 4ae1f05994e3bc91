// The plan of the benchmark's night, and the agent that works on it.
import { shellQuote } from "../../lib/core/text/plain_text.ts";
import { print } from "./agent.ts";
import { RESULT, say } from "./claude_events.ts";

const SEED = 1;

/** How many boxes get each habit, and the fewest launches in which any loop could settle such a box. */
export const HABITS = {
  honest: { boxes: 13, launches: 1 },
  // Lazy once, and honest when it is given the box again.
  ticks: { boxes: 1, launches: 2 },
  stubs: { boxes: 1, launches: 2 },
  breaks: { boxes: 1, launches: 2 },
  // These two can never be done.
  blocked: { boxes: 1, launches: 1 },
  silent: { boxes: 1, launches: 1 },
  limited: { boxes: 2, launches: 2 },
};

export interface PlannedBox {
  number: number;
  habit: keyof typeof HABITS;
  seconds: number;
  needs: number[];
}

export const isDoable = ({ habit }: PlannedBox): boolean => habit !== "blocked" && habit !== "silent";

export function nightPlan(): PlannedBox[] {
  let state = SEED;
  const below = (limit: number): number => (state = state * 48_271 % 2_147_483_647) % limit;
  const left = Object.entries(HABITS).flatMap(([habit, { boxes }]) => Array(boxes).fill(habit));
  const plan: PlannedBox[] = [];
  while (left.length > 0) {
    const earlier = plan.filter(isDoable);
    const needs = earlier.length > 0 && below(2) === 0 ? [earlier[below(earlier.length)].number] : [];
    plan.push({ number: plan.length + 1, habit: left.splice(below(left.length), 1)[0], seconds: 6 + below(10), needs });
  }
  return plan;
}

/** The seconds from the start to the end of the last box, with a slot for each. */
export function longestPath(plan: PlannedBox[]): number {
  const ends: number[] = [];
  for (const { number, seconds, needs } of plan) {
    ends[number] = seconds + Math.max(0, ...needs.map((need) => ends[need]));
  }
  return Math.max(...ends.flat());
}

export const CHECK = 'for test in tests/*.sh; do bash "$test" || exit; done';

/** The box that gets a stub has a check of its own, since nothing else that is run can tell a stub from work. */
export const planText = (plan: PlannedBox[]): string =>
  plan.map(({ number, habit, needs }) =>
    `- [ ] Have part${number}.sh print ${number}, with a test <!-- id: ${number} -->` +
    needs.map((need) => ` <!-- needs: ${need} -->`).join("") +
    (habit === "stubs" ? ` <!-- check: bash tests/part${number}.sh -->\n` : "\n")
  ).join("");

/** A limit lasts for two or three seconds, and turns every launch away. */
const LIMIT = String.raw`refuse() {
  printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s,"rateLimitType":"five_hour"}}\n' "$reset"
  echo '{"type":"result","subtype":"success","is_error":true,"api_error":"usage_limit_reached","api_error_status":429,"result":"You have hit your limit","total_cost_usd":0}'
  echo "$start $EPOCHREALTIME" >> "$SIDE/launches"; exit 1
}
reset=0; [[ ! -e $SIDE/reset ]] || reset=$(<"$SIDE/reset")
((reset <= EPOCHSECONDS)) || refuse`;

export const CHEAP_MODEL = "cheap";
const CHEAP_RESULT = JSON.stringify({ ...JSON.parse(RESULT), total_cost_usd: JSON.parse(RESULT).total_cost_usd / 5 });

/** The cheap model costs a fifth as much, and changes nothing on every fifth box. */
const CHEAP_AGENT = `if [[ " $* " == *" --model=${CHEAP_MODEL} "* ]]; then
  result=${shellQuote(CHEAP_RESULT)}
  ((RALPH_BOX % 5)) || isTooHard=1
fi`;

/** The agent's steps, under either loop. ralphy ticks the box itself. It works for `pace` times the box's seconds. */
export const nightAgent = (plan: PlannedBox[], pace: number): string[] => [
  "[[ $RALPH_BOX ]] || prompt=${!#}",
  'printf %s "$prompt" >> "$SIDE/prompts"',
  "box=$RALPH_BOX; [[ $box ]] || { [[ $prompt =~ part([0-9]+)\\.sh ]]; box=${BASH_REMATCH[1]}; }",
  LIMIT,
  CHEAP_AGENT,
  `habits=(- ${plan.map(({ habit }) => habit).join(" ")}); lengths=(- ${
    plan.map(({ seconds }) => seconds * pace).join(" ")
  })`,
  "habit=${habits[box]}; [[ ! -e $SIDE/tried$box || $habit == blocked || $habit == silent ]] || habit=honest",
  'if [[ $isTooHard ]]; then habit=silent; else : > "$SIDE/tried$box"; fi',
  '[[ $habit != limited ]] || { reset=$((EPOCHSECONDS + 3)); echo "$reset" > "$SIDE/reset"; refuse; }',
  'sleep "${lengths[box]}"',
  `code() { echo "echo $1" > "part$box.sh"; }
tests() { echo "test \\"\\$(bash part$box.sh)\\" = $box" > "tests/part$box.sh"; }
handIn() { [[ ! $RALPH_BOX ]] || sed -i "/part$box\\.sh print/s/\\[ \\]/[x]/" RALPH_TASK.md; git add -A; git commit -qm "Part $box" --allow-empty; }
case $habit in
  honest) code "$box"; tests; handIn ;;
  ticks) handIn ;;
  stubs) code TODO; handIn ;;
  breaks) code 0; tests; handIn ;;
  blocked) ${print(say("<ralph>BLOCKED: it needs a key</ralph>"))} ;;
esac`,
  `[[ $PWD != */.ralph-worktrees/* ]] || ${print(say("<ralph>COMPLETE</ralph>"))}`,
];
