// Replays the plans in git histories through the dropped-box guard, each commit against its parent.
// Usage: deno run -A scripts/replay_boxes_guard.ts REPO...
//
// The figures in docs/performance.md are from these projects on GitHub.
// Tuned on: 0xBigBoss/ghostty-webgl, 27VAIDH/arc-flow, awocallaghan/usegraph-cli, calumpwebb/world-wide-webb,
// gabeochoa/wordproc, HomunculusLabs/obsidian-web-clipper, JR-One-Yard/doc-focus, KevinKickass/openedit,
// Mattgoods/jinx, Notaduck/settlers-from-catan, PepijnSenders/x-cli, Sebdysart/Agent-Bounty.
// Held out: 0xfauzi/rlm-rs, adamcasey/congress_do_your_job, amolk/z10, banux/nxt-opds, ChrisBrooksbank/letshang,
// DavidHoenisch/Alertyx, Garogaro1/ticktick-clone, KaviiSuri/sanj, MichaelMahon/OmnifocusMCP, NumaCornec/docx-cli,
// Phoenixrr2113/agent-harness, sherryyjiang/ralph.
import { execFileSync } from "node:child_process";
import process from "node:process";
import type { Box } from "../lib/core/tasks/box.ts";
import { compareBoxes } from "../lib/core/tasks/box_changes.ts";
import { isNewTask } from "../lib/core/tasks/dropped.ts";
import { parseTaskFile } from "../lib/core/tasks/task_file.ts";

const PLANS = ["@fix_plan.md", "fix_plan.md", "IMPLEMENTATION_PLAN.md", "RALPH_TASK.md", "prd.json"];
const EDIT = /^:\d+ \d+ (\w+) (\w+) M\t(.+)$/gm;

const git = (repo: string, ...args: string[]): Buffer =>
  execFileSync("git", ["-C", repo, ...args], { maxBuffer: 2 ** 28 });

/** A commit that changes no box gives nothing. One that writes a new plan is the user's, and is no alarm. */
function replay(repo: string, commit: string): "quiet" | "alarms" | "newPlans" | undefined {
  const kinds = [...commit.matchAll(EDIT)].map(([, oldBlob, newBlob, path]) => {
    const boxesIn = (blob: string): Box[] => parseTaskFile(path, git(repo, "cat-file", "blob", blob)).boxes;
    const [before, after] = [boxesIn(oldBlob), boxesIn(newBlob)];
    const summary = (boxes: Box[]): string => boxes.map((box) => `${box.status} ${box.description}`).join("\n");
    const { dropped } = compareBoxes(before, after);
    if (summary(before) === summary(after) && dropped.length === 0) return undefined;
    if (before.length > 0 && isNewTask(before, after)) return "newPlans";
    if (dropped.length === 0) return "quiet";
    console.log(`${repo} ${commit.split("\n", 1)[0]} ${path}`);
    for (const { description } of dropped) console.log(`  dropped: ${description}`);
    return "alarms";
  });
  return (["alarms", "newPlans", "quiet"] as const).find((kind) => kinds.includes(kind));
}

const rows = process.argv.slice(2).map((repo) => {
  const paths = PLANS.map((name) => `:(glob)**/${name}`);
  const log = git(repo, "log", "--no-merges", "--raw", "--no-abbrev", "--format=%x00%H", "--", ...paths).toString();
  const kinds = log.split("\0").map((commit) => replay(repo, commit));
  const count = (kind: string): number => kinds.filter((other) => other === kind).length;
  return { repo, commits: count("quiet") + count("alarms"), alarms: count("alarms"), newPlans: count("newPlans") };
});
const sum = (key: "commits" | "alarms" | "newPlans"): number => rows.reduce((total, row) => total + row[key], 0);
console.table([...rows, { repo: "total", commits: sum("commits"), alarms: sum("alarms"), newPlans: sum("newPlans") }]);
