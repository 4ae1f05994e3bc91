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
    for (const name of settings) {
      const forms = settingOf(name).type.placeholder
        ? [[[flagOf(name), "7"], settingOf(name).type.repeats ? ["7"] : "7"]]
        : [[[flagOf(name)], true], [[negationOf(name)], false]];
      for (const [given, value] of forms) {
        const argv = [...words, ...given];
        assert.deepEqual(parse(argv).flags, { [name]: value }, `ralph ${argv.join(" ")}`);
      }
    }
  }
});
