import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { isWithin } from "../files.ts";
import { which } from "../which.ts";
import { pathsOf } from "./usual_places.ts";

const RECORDED = /^\s*"?storeDir"?: "?(\/.*store)\/v\d+"?,?$/m;
const SETTING = /^\s*(?:p?npm_config_)?store[-_]?dir\b/im;
const USERS_SETTINGS = [".npmrc", ".config/pnpm/rc", ".config/pnpm/config.yaml", "$XDG_CONFIG_HOME/pnpm/config.yaml"];

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // A file that `sudo npm` has left unreadable is no reason to end a run.
    return "";
  }
}

/**
 * The store that pnpm uses for the project at `root`, outside any sandbox. Returns undefined where pnpm finds it
 * unaided: in the project, or by the user's settings. pnpm is not asked, since it would run the project's hooks unconfined.
 */
export function pnpmStore(root: string): string | undefined {
  const recorded = RECORDED.exec(textOf(join(root, "node_modules/.modules.yaml")))?.[1];
  if (recorded) return isWithin(root, recorded) ? undefined : recorded;
  if (!which("pnpm")) return undefined;
  const files = [join(root, "pnpm-workspace.yaml"), join(root, ".npmrc"), ...pathsOf(USERS_SETTINGS)];
  const settings = [...Object.keys(process.env), ...files.map(textOf)];
  if (settings.some((text) => SETTING.test(text))) return undefined;
  return pathsOf(["$PNPM_HOME/store", "$XDG_DATA_HOME/pnpm/store", "Library/pnpm/store", ".local/share/pnpm/store"]).at(
    0,
  );
}
