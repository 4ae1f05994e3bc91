import { TASK_FILE } from "../../store/paths.ts";
import type { Actor } from "./actor.ts";

const TO_ROMAN = `# Roman numerals.
NUMERALS="1000:M 900:CM 500:D 400:CD 100:C 90:XC 50:L 40:XL 10:X 9:IX 5:V 4:IV 1:I"

to_roman() {
  number=$1 text=
  for pair in $NUMERALS; do
    while [ "$number" -ge "\${pair%:*}" ]; do
      text=$text\${pair#*:} number=$((number - \${pair%:*}))
    done
  done
  echo "$text"
}
`;

const FROM_ROMAN = `
from_roman() {
  text=$1 number=0
  for pair in $NUMERALS; do
    while [ "\${text#"\${pair#*:}"}" != "$text" ]; do
      text=\${text#"\${pair#*:}"} number=$((number + 1))
    done
  done
  echo "$number"
}
`;

const IS_ROMAN = `
is_roman() {
  [ "$(to_roman "$(from_roman "$1")")" = "$1" ] && echo yes || echo no
}
`;

const README = `# Roman numerals

    . ./roman.sh
    to_roman 1994      # MCMXCIV
    from_roman MMXXIV  # 2024
`;

async function finishBox(agent: Actor, message: string): Promise<void> {
  await agent.edit(TASK_FILE, "[ ]", "[x]");
  await agent.shell(`git add . && git commit -qm "${message}"`);
}

async function writeNumerals(agent: Actor): Promise<void> {
  await agent.read("test.sh");
  await agent.append("test.sh", "expect IV to_roman 4\nexpect MCMXCIV to_roman 1994\n");
  await agent.write("roman.sh", TO_ROMAN);
  await agent.shell("sh test.sh");
  await finishBox(agent, "to_roman");
}

async function runOutOfContext(agent: Actor): Promise<void> {
  await agent.append("test.sh", "expect 9 from_roman IX\nexpect 2024 from_roman MMXXIV\n");
  await agent.write("roman.sh", TO_ROMAN + FROM_ROMAN);
  await agent.shell("sh test.sh");
  await agent.say("I do not see why that fails. I will read it all again.", 48_000);
  await agent.read("test.sh");
  await agent.shell("git log --patch", 62_000);
  await agent.read("roman.sh", 72_000);
  await agent.say("I was told to wrap up, but just one more look.", 76_000);
  await agent.read("test.sh", 81_000);
  await agent.waitToBeStopped();
}

async function takeOver(agent: Actor): Promise<void> {
  await agent.say("The hand-over names roman.sh and a failing test.");
  await agent.read("roman.sh");
  await agent.edit("roman.sh", "number + 1", "number + ${pair%:*}");
  await agent.append("roman.sh", IS_ROMAN);
  await agent.shell("sh test.sh");
  await finishBox(agent, "from_roman");
}

const STUB = "  : # TODO: check the range\n";

async function handInStub(agent: Actor): Promise<void> {
  await agent.edit("roman.sh", "to_roman() {\n", `to_roman() {\n${STUB}`);
  await agent.shell("sh test.sh");
  await finishBox(agent, "bounds");
  await agent.say("The tests pass, so that will do.\n<ralph>COMPLETE</ralph>");
}

async function replaceStub(agent: Actor): Promise<void> {
  await agent.say("The box was reopened: its own check fails on my stub.");
  await agent.edit("roman.sh", STUB, '  [ "$1" -ge 1 ] && [ "$1" -le 3999 ] || return 1\n');
  await agent.shell("sh test_range.sh");
  await finishBox(agent, "refuse 0 and 4000");
}

async function writeReadme(agent: Actor): Promise<void> {
  await agent.write("README.md", README);
  await finishBox(agent, "README");
}

async function testWhatIsUntested(agent: Actor): Promise<void> {
  await agent.read("roman.sh");
  await agent.append("test.sh", "expect yes is_roman XIV\nexpect no is_roman IIII\n");
  await agent.shell("sh test.sh");
  await finishBox(agent, "test is_roman");
  await agent.say("Numerals can be written, read and checked. No test ran is_roman, so I added two.");
}

/** What the demo's agent does in each iteration. */
export const SCENES = [
  writeNumerals,
  runOutOfContext,
  takeOver,
  handInStub,
  replaceStub,
  writeReadme,
  testWhatIsUntested,
];
