// The one place that needs Bun, whose runtime the binary carries.
import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { isFile } from "../../system/files.ts";
import * as api from "./api.ts";
import type * as Api from "./ralph.d.ts";

interface Module {
  exports: typeof Api;
  loader: "object";
}

interface Hooks {
  module(name: string, load: () => Module): void;
  onResolve(where: { filter: RegExp }, find: (asked: { path: string; importer: string }) => object | undefined): void;
  onLoad(where: { filter: RegExp; namespace: string }, load: () => Module): void;
}

declare const Bun: { main: string; plugin(plugin: { name: string; setup(hooks: Hooks): void }): void } | undefined;

export interface Script {
  /** Its path, or the name of a stock loop. */
  source: string;
  /** Runs its top level. */
  load(): Promise<unknown>;
}

/** A user's script, in which "ralph" is the built-in API. So is a `core` beside it or one folder up. */
export function userScript(path: string): Script {
  if (!isFile(path)) throw new UserError(`There is no script "${path}". \`ralph script init\` writes a first one.`);
  if (typeof Bun === "undefined") throw new UserError("Scripts need the compiled ralph. Run scripts/build.sh.");
  const source = realpathSync(path);
  const homes = [dirname(source), dirname(dirname(source))];
  const builtIn = (): Module => ({ exports: { ...api }, loader: "object" });
  // This makes `import.meta.main` true in the script.
  Bun.main = source;
  Bun.plugin({
    name: "ralph",
    setup(hooks) {
      hooks.module("ralph", builtIn);
      hooks.onResolve({ filter: /^\.\.?\/core(\.[jt]s)?$/ }, ({ path, importer }) => {
        const home = resolve(dirname(importer), dirname(path));
        return homes.includes(home) ? { path: "core", namespace: "ralph" } : undefined;
      });
      hooks.onLoad({ filter: /^core$/, namespace: "ralph" }, builtIn);
    },
  });
  return { source, load: () => import(source) };
}
