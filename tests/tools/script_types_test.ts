import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";

scenario("the starter script type-checks, and a misspelt option does not", async (box) => {
  box.commit();
  await box.ralph(0, ["script", "init"]);
  box.write({ "types.json": `{ "compilerOptions": { "types": ["./.ralph/ralph.d.ts"] } }` });
  const check = () => box.spawn([Deno.execPath(), "check", "--config", "types.json", ".ralph/loop.ts"]).finished;
  const sound = await check();
  assert.equal(sound.code, 0, sound.output);
  const edited = box.read(".ralph/loop.ts").replace("timeout:", "timeuot:");
  box.write({ ".ralph/loop.ts": edited });
  assert.match((await check()).output, /'timeuot' does not exist in type 'LoopConfig'/);
});
