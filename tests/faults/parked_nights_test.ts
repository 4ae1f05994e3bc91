// Whole nights with parked boxes, in the checkout and in parallel.
import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, given, promptsFor, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { reach, say, waitFor } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];
const MODES = [["one at a time", []], ["in parallel", PARALLEL]] as const;
const untilAnswered = [`if grep -q "in the vault" "$PROMPT"; then`, ...finishBox, `else ${blocked("no token")}; fi`];

for (const [mode, [...args]] of MODES) {
  scenario(`a night of twelve boxes does all that can be done, ${mode}`, async (project) => {
    const plan = ["a", "b", "token", "c", "stuck", "d", "sign human", "publish needs: token", "e", "f", "g", "h"];
    project.task("true", ...withIds(...plan));
    boxAgent(project, { token: [untilAnswered], stuck: [[say("Hmm.")]] });
    const { lastLine } = await project.ralph("needs_person", args);

    assert.equal(lastLine, "The agent needs you: 8 of 12 done, `true` passes, 3 need you, 1 waits.");
    assert.equal(marks(project), "xx x x  xxxx");
    assert.ok(project.launches <= 12, `${project.launches} launches`);
    assert.deepEqual(given(project).filter((id) => id === "sign" || id === "publish"), []);
    const { tasks, questions } = await project.status();
    assert.deepEqual([tasks.parked, questions[0]], [2, { id: "token", text: "no token" }]);
    assert.deepEqual((await project.report()).yours, [{ id: "sign", text: "Build sign" }]);

    await project.ralph(0, ["answer", "token", "It is in the vault."]);
    assert.equal((await project.status()).tasks.parked, 1);
    await project.ralph(args.length > 0 ? "jobs_failed" : "stagnation_detected", ["resume"]);
    assert.equal(marks(project), "xxxx x xxxxx");
    assert.match(promptsFor(project, "stuck").at(-1)!, /Earlier attempts left it open[^]*It said: Hmm\./);
  });

  scenario(`three boxes parked in a row stop the run, ${mode}`, async (project) => {
    project.task(undefined, ...withIds("a", "b", "c", "d"));
    project.claude([blocked("no network")]);
    const { lastLine } = await project.ralph("needs_person", args.length > 0 ? [...args, "--max-parallel", "1"] : []);
    assert.match(lastLine, /3 boxes in a row were parked.*no network/);
    assert.equal(project.launches, 3);
  });

  scenario(`a running loop takes an answer, a new box and a skip as the user's, ${mode}`, async (project) => {
    project.task("true", ...withIds("token", "slow", "spare needs: slow"));
    boxAgent(project, { token: [untilAnswered], slow: [[reach("slow"), waitFor("go"), ...finishBox]] });
    const run = project.start(args);
    await project.reached("slow");
    await run.printed(/PARKED "Build token": no token/);
    await project.ralph(0, ["answer", "token", "in the vault"]);
    await project.ralph(0, ["task", "add", ...withIds("late")]);
    await project.ralph(0, ["task", "skip", "spare"]);
    project.release("go");

    const { code, stdout } = await run.finished;
    assert.deepEqual([code, marks(project), given(project).includes("spare")], [0, "xx-x", false]);
    assert.doesNotMatch(stdout, /DROPPED/);
  });

  scenario(`steering stands until the task is done, and no longer, ${mode}`, async (project) => {
    project.task("true", ...withIds("a", "b needs: a", "c needs: b"));
    boxAgent(project, { a: [[reach("a"), waitFor("go"), ...finishBox]] });
    const run = project.start(args);
    await project.reached("a");
    await project.ralph(0, ["steer", "Mind the tabs"]);
    project.release("go");
    await run.finished;
    for (const id of ["b", "c"]) assert.match(promptsFor(project, id)[0], /Mind the tabs/);

    await project.ralph(0, ["task", "add", ...withIds("d")]);
    project.commit();
    await project.ralph(0, args);
    assert.doesNotMatch(promptsFor(project, "d")[0], /Mind the tabs/);
  });
}
