import { writeSync } from "node:fs";
import process from "node:process";
import { messageOf } from "./lib/core/user_error.ts";
import { execUnderLandlock } from "./lib/system/sandbox/landlock.ts";
import { CONFINE_COMMAND } from "./lib/system/self.ts";

const [verb, ...words] = process.argv.slice(2);

// The program that this one becomes must get the streams and signals untouched, so nothing else is loaded first.
if (verb === CONFINE_COMMAND) {
  try {
    execUnderLandlock(words.slice(0, words.indexOf("--")), words.slice(words.indexOf("--") + 1));
  } catch (error) {
    writeSync(2, `ralph: ${messageOf(error)}\n`);
    process.exit(126);
  }
}

process.exit(await (await import("./lib/cli/main.ts")).main());
