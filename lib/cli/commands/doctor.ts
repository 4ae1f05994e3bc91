import { plainText } from "../../core/text/plain_text.ts";
import { diagnose } from "../../project/doctor.ts";
import { openProject } from "../../store/project.ts";
import { hanging } from "../../ui/layout.ts";
import { colors, print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";

const TEXT_COLUMN = 15;

export async function doctor({ args: [dir], flags, signal }: Call): Promise<number> {
  const findings = await diagnose(await openProject(dir), flags, signal);
  const { green, yellow, red } = colors();
  const marks = { ok: green("ok  "), warn: yellow("warn"), fail: red("FAIL") };
  for (const { state, item, text } of findings) {
    print(`${marks[state]}  ${item.padEnd(8)} ${hanging(plainText(text), TEXT_COLUMN)}`);
  }
  const ready = findings.every(({ state }) => state !== "fail");
  print(ready ? "\nReady to run." : "\nMend what failed, then run `ralph doctor` again.");
  return ready ? 0 : NOT_SET_UP;
}
