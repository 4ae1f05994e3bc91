import type { Emit } from "../../core/record/run_event.ts";
import type { Entry } from "../../system/git_objects.ts";
import { keepFiles } from "./keep_files.ts";
import type { Site } from "./site.ts";
import type { Version } from "./users_versions.ts";

/**
 * Guards the uncommitted files that changed in an iteration with no evidence. They are probably the agent's, but the user
 * may have saved them, so the report has a command for each version that a later agent throws away.
 */
export class UnownedVersions {
  private readonly paths = new Set<string>();

  constructor(private readonly site: Site) {}

  /** An iteration has changed `paths`, of which the agent's tools wrote `written`. */
  note(paths: readonly string[], written: ReadonlySet<string>): void {
    for (const path of paths) if (!written.has(path)) this.paths.add(path);
  }

  /** These files have no uncommitted version any longer. */
  forget(paths: Iterable<string>): void {
    for (const path of paths) this.paths.delete(path);
  }

  /** `discarded` have lost the versions that `entries` has of them. */
  async keep(discarded: string[], entries: ReadonlyMap<string, Entry | undefined>, emit: Emit): Promise<void> {
    const versions = discarded.filter((path) => this.paths.has(path) && entries.get(path))
      .map((path): [string, Version] => [path, { entry: entries.get(path), permissions: 0o644 }]);
    this.forget(discarded);
    if (versions.length === 0) return;
    await keepFiles(this.site, "files", versions, (event) => {
      emit(event.type === "kept" ? { ...event, type: "also_kept" } : event);
    });
  }
}
