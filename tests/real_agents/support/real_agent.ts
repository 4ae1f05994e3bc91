import { existsSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { type ModelRequest, startModelServer } from "./model_server.ts";
import { type Profile, PROFILES, type RigOptions } from "./profiles.ts";
import type { Call, NativeCall, Script } from "./script.ts";

export type RealAgentName = keyof typeof PROFILES;

export interface RealAgent {
  /** HOME, the server's address and dummy keys. It has no PATH: build one from `binDir` and the tools you need. */
  env: Record<string, string>;
  /** Holds only this agent and the Node that it needs. */
  binDir: string;
  /** Grows as the agent works. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
const INSTALLED = resolve(
  REPOSITORY,
  process.env.RALPH_TEST_AGENTS || ".cache/agents",
);

/**
 * Sets up the pinned CLI in `home`, talking to a model that follows `script`. Several agents may share one home.
 *
 *     const agent = await startRealAgent("codex", home, [{ tools: [{ shell: "git commit -am one" }] }, { text: "Done." }]);
 */
export async function startRealAgent(
  name: RealAgentName,
  home: string,
  script: Script,
  options: RigOptions = {},
): Promise<RealAgent> {
  if (!existsSync(join(INSTALLED, "installed.json"))) {
    throw new Error(
      `The agent CLIs are not in ${INSTALLED}. Run scripts/install_agents.sh first.`,
    );
  }
  const binDir = mkdtempSync(join(home, `${name}-bin-`));
  for (const program of [name, "node"]) {
    symlinkSync(
      join(INSTALLED, "node_modules/.bin", program),
      join(binDir, program),
    );
  }

  const profile = PROFILES[name];
  const { url, requests, close } = await startModelServer(
    profile.wire,
    script,
    (call) => nativeCall(profile, call),
  );
  for (const [path, content] of Object.entries(profile.files(url))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  return {
    env: { HOME: home, ...profile.env(url, options) },
    binDir,
    requests,
    close,
  };
}

function nativeCall(profile: Profile, call: Call): NativeCall {
  if ("shell" in call) return profile.shell(call.shell);
  if ("read" in call) return profile.read(call.read);
  return "write" in call ? profile.write(call.write, call.content) : call;
}
