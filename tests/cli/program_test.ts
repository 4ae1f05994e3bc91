import assert from "node:assert/strict";
import { parse } from "../../lib/cli/program.ts";
import { negationOf } from "../../lib/cli/setting_options.ts";
import { BARE, VERBS } from "../../lib/cli/verbs.ts";
import { flagOf, settingOf } from "../../lib/store/settings_table.ts";

Deno.test("every flag of every command reaches its setting with its value", () => {
  const verbs = [BARE, ...Object.values(VERBS).flat()].flatMap((verb) => {
    const words = (usage: string) => usage.replace(/\[.*?\]/g, "").replace(/<.*?>/g, "x").split(" ").filter(Boolean);
    const own = verb === BARE ? [] : words(verb.usage);
    const below = (verb.subcommands ?? []).map((child) => [child, [own[0], ...words(child.usage)]] as const);
    return [[verb, own] as const, ...below];
  });
  for (const [{ settings = [] }, words] of verbs) {
    for (const on of settings.length > 0 ? [true, false] : []) {
      const forms = settings.map((name) => {
        const { placeholder, repeats } = settingOf(name).type;
        const value = `${name}-value`;
        return placeholder
          ? { name, given: [flagOf(name), value], value: repeats ? [value] : value }
          : { name, given: [on ? flagOf(name) : negationOf(name)], value: on };
      });
      const { flags } = parse([...words, ...forms.flatMap(({ given }) => given)]);
      assert.deepEqual(flags, Object.fromEntries(forms.map(({ name, value }) => [name, value])), `ralph ${words}`);
    }
  }
});

Deno.test("a value that is another command's name stays a value", () => {
  const parsed = parse(["task", "list", "--task", "loop"]);
  assert.equal(parsed?.verb.usage, "list");
  assert.deepEqual(parsed.flags, { taskFile: "loop" });
});

for (const command of [[], ["loop"], ["job", "merge"], ["script", "loop.ts"]]) {
  Deno.test(`only an attached value may look like an option: ralph ${command.join(" ")}`, () => {
    assert.equal(parse([...command, "--model=-v"])?.flags.model, "-v");
    assert.throws(() => parse([...command, "--model", "-v"]), /needs a value/);
  });
}
