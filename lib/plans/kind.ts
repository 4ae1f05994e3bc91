import type { Agent } from "../agents/agent.ts";
import { ORDINARY, type Traits } from "../core/loop/policy.ts";
import { agentWorker } from "../engine/loop/agent_worker.ts";
import type { Plan, Work } from "../engine/loop/work.ts";
import { Checkout } from "../engine/place/checkout.ts";
import type { Verifier } from "../engine/verifiers/verifier.ts";
import type { WorkspaceSpec } from "../engine/workspace/spec.ts";
import type { Workspace } from "../engine/workspace/workspace.ts";
import type { Project } from "../store/project.ts";
import type { Settings } from "../store/settings_table.ts";

/** A kind of work, in one project: a plan, and the few defaults and traits in which it differs. */
export interface WorkKind extends Pick<WorkspaceSpec, "taskFile" | "promptFile" | "optionalSections" | "byBox"> {
  title: string;
  /** Status, log and session are also kept in the project's root. */
  atRoot?: boolean;
  defaults: Partial<Settings>;
  /** It is done in a scratch folder, and ralph commits nothing there. */
  isAside?: boolean;
  /** For work in a copy: the project whose settings count. */
  settingsOf?: Project;
  /** The tools that an agent gets when the user names none, and there is no sandbox. */
  defaultTools?(agent: Agent, check: string | undefined): string[] | undefined;
  /** They hold in a sandbox too. */
  keepsTools?: boolean;
  traits?(settings: Settings): Partial<Traits>;
  /** Creates the files that the plan needs. A dry run leaves this out. */
  createFiles?(): void;
  plan(settings: Settings): Plan;
  /** What its work is held to, beyond what all work is. */
  verifiers?: Verifier[];
}

export function workOf(kind: WorkKind, workspace: Workspace, traits: Partial<Traits> = {}): Work {
  const { settings } = workspace.spec.config;
  return {
    plan: kind.plan(settings),
    worker: agentWorker,
    verifiers: kind.verifiers ?? [],
    policy: { ...settings, ...ORDINARY, byBox: kind.byBox ?? false, ...kind.traits?.(settings), ...traits },
    workspace,
    place: new Checkout(workspace),
  };
}
