import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { StateFile } from "../../store/state_file.ts";
import { statOf } from "../../system/files.ts";
import type { Entry } from "../../system/git_objects.ts";
import type { Snapshot, Tracked } from "../../system/git_snapshot.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { type Site, stampOf } from "./site.ts";

/** A file as the user left it. One that they had deleted has no entry. */
export interface Version extends Partial<Tracked> {
  entry?: Entry;
  permissions?: number;
}

const schema = z.object({ files: z.custom<[string, Version][]>(Array.isArray) });

/** The user's version of each file that they have not committed. Its bytes are in a checkpoint. */
export class UsersVersions {
  byPath = new Map<string, Version>();
  private readonly file: StateFile<z.infer<typeof schema>>;
  private readonly stamps = new Map<string, string>();

  constructor(private readonly site: Site) {
    this.file = new StateFile(join(site.privateDir, "users-files.json"), schema);
  }

  recall(): void {
    this.byPath = new Map(this.file.read()?.files);
  }

  /** No agent has been at `paths` since the checkpoint before this one. */
  update(paths: string[], isUsers: (path: string) => boolean, { files, last }: Checkpoints): void {
    for (const path of paths) {
      this.byPath.delete(path);
      if (!files.has(path) || !isUsers(path)) continue;
      const permissions = (statOf(join(this.site.repo.root, path), lstatSync)?.mode ?? 0) & 0o777;
      this.byPath.set(path, { entry: files.get(path), permissions, ...last!.snapshot.tracked.get(path) });
    }
    this.file.write({ files: [...this.byPath] });
  }

  /** Those that have changed since the last call and that git does not list, as when an agent has had them ignored. */
  changedOutOfSight({ inRepo }: Snapshot): string[] {
    return [...this.byPath.keys()].filter((path) => {
      if (inRepo.has(path)) return false;
      const [was, is] = [this.stamps.get(path), stampOf(join(this.site.repo.root, path))];
      this.stamps.set(path, is);
      return was !== is;
    });
  }
}
