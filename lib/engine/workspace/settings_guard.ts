import { relative } from "node:path";
import { afterAgent, afterUser, isInFiles, type SettingChange } from "../../core/checks/setting_trust.ts";
import type { Box } from "../../core/tasks/box.ts";
import {
  type AgentsSettings,
  agentsSettingsFile,
  readAgentsSettings,
  readSettingFiles,
  standingChanges,
} from "../../store/agents_settings.ts";
import { settingFilesOf } from "../../store/setting_sources.ts";
import { isFromUser, readFileConfig } from "../../store/settings.ts";
import { keyOf, type SettingName, type Settings } from "../../store/settings_table.ts";
import type { StateFile } from "../../store/state_file.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { allowForSwitch } from "./left_branch.ts";
import type { WorkspaceSpec } from "./spec.ts";
import type { WorkingTree } from "./working_tree.ts";

const nameOf = ({ name, file }: SettingChange): string => `${keyOf(name as SettingName)} in ${file}`;

const shown = (raw: unknown): string => `\`${typeof raw === "string" ? raw : JSON.stringify(raw)}\``;

function describeRefusal(change: SettingChange): string {
  const { written, trusted } = change;
  const what = written === undefined ? "removed" : `changed to ${shown(written)}`;
  const instead = trusted === undefined ? "it counts as not set" : `${shown(trusted)} still decides`;
  return `${nameOf(change)} was ${what}, which is not adopted: ${instead}.`;
}

/** Tells an agent's changes to the project's settings from the user's, so that only the user's count. */
export class SettingsGuard {
  /** What is wrong with the files now. */
  error?: string;
  /** What the files say now, without the changes of agents. */
  inFiles?: Settings;
  private readonly record: AgentsSettings;
  private readonly file: StateFile<AgentsSettings>;
  /** The task file's path at the last look. */
  private lastPlan?: string;

  constructor(private readonly spec: WorkspaceSpec, private readonly tree: WorkingTree) {
    this.record = this.isActive ? readAgentsSettings(spec.project) : { seen: {}, changes: [] };
    this.file = agentsSettingsFile(spec.project);
    this.lastPlan = this.plan;
    this.reread();
  }

  /** A setting as it stands now. Most are fixed for a run, and are read from its config. */
  current<Name extends SettingName>(name: Name): Settings[Name] {
    const { config } = this.spec;
    return (this.inFiles && !isFromUser(config, name) ? this.inFiles : config.settings)[name];
  }

  /** Names the settings of this work that an agent has changed. */
  get notAdopted(): string[] {
    const { changes } = this.record;
    if (changes.length === 0) return [];
    return standingChanges(this.record, readSettingFiles(this.spec.project.dir, this.files)).map(nameOf);
  }

  async atStart(): Promise<void> {
    if (!this.record.inFlight) return;
    await allowForSwitch(this.spec.project.dir, this.record, this.tree.snapshot);
    this.reread();
  }

  /** Ends an iteration in which HEAD went to other work, so that the user's later edits are not held against its agent. */
  async afterSwitch(): Promise<void> {
    if (this.tree.snapshot.operation) return;
    await allowForSwitch(this.spec.project.dir, this.record, this.tree.snapshot);
    this.look();
    this.save();
  }

  beforeAgent(boxes: Box[]): void {
    const { branch, head } = this.tree.snapshot;
    this.record.inFlight = { plan: this.plan, boxes, branch, head };
  }

  /** Takes in what has changed, as the agent's doing if one has been at work. Returns what that agent is refused. */
  look(): string[] {
    if (!this.isActive) return [];
    this.followPlan();
    const { record, record: { seen, inFlight, changes } } = this;
    const now = this.readKnownFiles();
    if (inFlight) record.changes = afterAgent(changes, seen, now, this.tree.snapshot.branch);
    record.inFlight = undefined;
    record.seen = Object.fromEntries(this.files.map((file) => [file, now[file]]));
    const refused = record.changes.filter((change) => !changes.includes(change));
    this.reread();
    // A file that cannot be read says nothing of what the user wants.
    if (!this.error) record.changes = afterUser(record.changes, now, this.tree.snapshot.branch);
    this.noteBoxes();
    return refused.map(describeRefusal);
  }

  /** The user agrees to the files as they are, also while an agent is at work. Returns what that changes. */
  accept(): string[] {
    const { record } = this;
    const now = this.readKnownFiles();
    const accepted = standingChanges(record, now);
    record.changes = record.changes.filter((change) => !isInFiles(change, now));
    record.seen = Object.fromEntries(this.files.map((file) => [file, now[file]]));
    this.reread();
    return accepted.map((change) =>
      `${nameOf(change)} is now ${change.written === undefined ? "not set" : shown(change.written)}`
    );
  }

  /** Takes any other check that the files name now for an agent's. */
  holdCheckTo(trusted: string | undefined): void {
    const now = readSettingFiles(this.spec.project.dir, this.files);
    const file = this.files.find((file) => "check" in now[file]) ?? this.files[0];
    if (this.inFiles?.check === trusted) return;
    this.record.changes.push({
      file,
      name: "check",
      written: now[file].check,
      trusted,
      branch: this.tree.snapshot.branch,
    });
    this.reread();
  }

  save(): void {
    if (this.isActive) this.file.write(this.record);
  }

  /** A job's worktree and a planner's copy go by the settings of the user's checkout, and have none of their own. */
  private get isActive(): boolean {
    return this.spec.config.input.project.dir === this.spec.project.dir;
  }

  private get plan(): string | undefined {
    const { project, taskFile } = this.spec;
    return taskFile && relative(project.dir, taskFile);
  }

  private get files(): string[] {
    return settingFilesOf(this.spec.project.dir, this.spec);
  }

  /** A run that was killed may have been of another task. */
  private readKnownFiles(): AgentsSettings["seen"] {
    const { seen, changes } = this.record;
    const known = new Set([...this.files, ...Object.keys(seen), ...changes.map(({ file }) => file)]);
    return readSettingFiles(this.spec.project.dir, [...known]);
  }

  /** Keeps the boxes by which a later run tells this task from a new one in the same file. */
  private noteBoxes(): void {
    const { record, plan, spec: { taskFile } } = this;
    const hasChange = (file: string): boolean => record.changes.some((change) => change.file === file);
    record.plans = Object.fromEntries(Object.entries(record.plans ?? {}).filter(([file]) => hasChange(file)));
    if (plan && hasChange(plan)) record.plans[plan] = readTaskFile(taskFile).boxes;
  }

  /** A finished plan that an agent has moved is the same file as before. */
  private followPlan(): void {
    const { record, lastPlan, plan } = this;
    if (!plan || !lastPlan || plan === lastPlan) return;
    const renamed = (file: string): string => file === lastPlan ? plan : file;
    record.seen = Object.fromEntries(Object.entries(record.seen).map(([file, values]) => [renamed(file), values]));
    record.changes = record.changes.map((change) => ({ ...change, file: renamed(change.file) }));
    this.lastPlan = plan;
  }

  private reread(): void {
    if (!this.isActive) return;
    const { settings, errors } = readFileConfig({ ...this.spec.config.input, work: this.spec }, this.record);
    this.error = errors[0];
    // A slip in the config must not put the run on another model.
    if (!this.error || !this.inFiles) this.inFiles = settings;
  }
}
