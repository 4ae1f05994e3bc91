import { EDIT, tick } from "../agent.ts";
import { type Bench, MEGABYTE } from "../bench.ts";
import { readCall } from "../claude_events.ts";
import { expectLoggedBytes, ONE_BOX, ralphLoop, SIGN_OFF } from "../loops.ts";
import { Project, type Weighed } from "../project.ts";
import { atMost, figure, megabytes, ms, type Row, times, under } from "../rows.ts";
import { growth, median, race } from "../statistics.ts";

/** 100 bytes of a file. Its line break is escaped in the stream, as in a real tool result. */
const FILE_LINE = `${"x".repeat(99)}\n`;

async function readLine(bench: Bench, size: number): Promise<Weighed> {
  const content = FILE_LINE.repeat(size * MEGABYTE / FILE_LINE.length);
  const project = new Project(bench, ONE_BOX).agent('cat "$SIDE/line"', SIGN_OFF, EDIT, tick());
  project.write({ "../line": `${readCall(content).join("\n")}\n` });
  const timed = await project.weigh(0, ralphLoop(project, 1));
  await project.expectReport({ exit_reason: "plan_complete", iterations: 1, cost_usd: 0.25 });
  expectLoggedBytes(project, "read", content.length);
  project.write({ "../line": "" });
  return timed;
}

export async function longLine(bench: Bench): Promise<Row[]> {
  const peaks: number[] = [];
  const time = await race(bench.runs, {
    fixed: async () => (await readLine(bench, 0)).ms,
    small: async () => {
      const { ms, peak } = await readLine(bench, 20);
      peaks.push(peak);
      return ms;
    },
    large: async () => (await readLine(bench, 60)).ms,
  });
  return [
    figure("One 20 MB line: time that it adds", time.small - time.fixed, ms),
    atMost("One 60 MB line to one of 20 MB (linear is 3, quadratic 9)", growth(time), times, 4.5),
    under("One 20 MB line: peak memory", median(peaks), megabytes, 200),
  ];
}
