import { join } from "node:path";
import process from "node:process";
import * as z from "zod/mini";
import { listFolder, remove } from "../system/files.ts";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";

const schema = z.object({
  kind: z.enum(["steer", "pause", "interrupt", "accept", "answer", "redo", "add", "skip", "complete", "incomplete"]),
  text: z.string(),
  /** For an answer, or a redo. */
  box: z.optional(z.string()),
  /** For steering that only one agent is to hear. */
  once: z.optional(z.boolean()),
  /** For steering that stands: the title of the unfinished work whose agents have heard it. */
  heardBy: z.optional(z.string()),
  /** The loop's, once it has carried the request out or failed to. */
  reply: z.optional(z.object({ ok: z.boolean(), text: z.string() })),
});

/** Something that the user asks of the loop from another process. */
export type Asked = z.infer<typeof schema>;
export type Request = Asked & { id: string };

const folder = ({ privateDir }: Project): string => join(privateDir, "inbox");

let posted = 0;

/** One file a request, so that writers never meet. Names sort by time. */
export function postRequest(
  project: Project,
  asked: Asked,
  id = `${Date.now()}-${process.pid}-${posted++}.json`,
): string {
  new StateFile(join(folder(project), id), schema).write(asked);
  return id;
}

export function readRequests(project: Project): Request[] {
  return listFolder(folder(project)).filter((id) => id.endsWith(".json")).flatMap((id) => {
    const request = new StateFile(join(folder(project), id), schema).read();
    return request ? [{ ...request, id }] : [];
  });
}

/** All the steering, or only what the work with this title is to hear. */
export const readSteering = (project: Project, title?: string): Request[] =>
  readRequests(project).filter(({ kind, heardBy = title }) => kind === "steer" && (!title || heardBy === title));

export const removeRequest = (project: Project, id: string): void => remove(join(folder(project), id));
