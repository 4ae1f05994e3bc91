import { dirname, join } from "node:path";
import { shellQuote } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import declarations from "../../plans/script/ralph.d.ts" with { type: "text" };
import starter from "../../plans/script/starter.ts" with { type: "text" };
import { createFile, readText, writeAtomic } from "../../system/files.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

const HEADER = "// The API of ralph's scripts. `ralph script init` writes this file anew, so do not edit it.\n";

const TYPES = `${HEADER}declare module "ralph" {\n${declarations.replace(/^(?=.)/gm, "  ")}}\n`;

/** `ralph script init`: a script is never overwritten, and the types beside it are brought up to date. */
export function scriptInit({ args: [path = ".ralph/loop.ts"], argv }: Call): number {
  if (argv[argv.indexOf("script") + 1] !== "init") throw new UsageError("`ralph script init` takes no run options.");
  if (!/(?<!\.d)\.m?ts$/.test(path)) throw new UsageError(`The script's name must end in .ts, unlike "${path}".`);
  const types = join(dirname(path), "ralph.d.ts");
  if (readText(types)?.startsWith(HEADER.trimEnd()) === false) {
    throw new UserError(`${types} was not written by ralph. Move it away, and try again.`);
  }
  print(createFile(path, starter) ? `Created ${path}` : `Kept ${path}`);
  writeAtomic(types, TYPES);
  print(`Wrote ${types}, for your editor\n\nNext: edit the script, then try \`ralph ${shellQuote(path)} --dry-run\`.`);
  return 0;
}
