import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";

scenario("the starter script type-checks, and a misspelt option does not", async (project) => {
  project.commit();
  await project.ralph(0, ["script", "init"]);
  project.write({ "types.json": `{ "compilerOptions": { "types": ["./.ralph/ralph.d.ts"] } }` });
  const check = () => project.spawn([Deno.execPath(), "check", "--config", "types.json", ".ralph/loop.ts"]).finished;
  const sound = await check();
  assert.equal(sound.code, 0, sound.output);
  const edited = project.read(".ralph/loop.ts").replace("timeout:", "timeuot:");
  project.write({ ".ralph/loop.ts": edited });
  assert.match((await check()).output, /'timeuot' does not exist in type 'LoopConfig'/);
});
