import { join } from "node:path";
import process from "node:process";
import * as z from "zod/mini";
import { listFolder, remove } from "../system/files.ts";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";

const schema = z.object({ kind: z.enum(["steer", "pause", "accept"]), text: z.string() });

/** Something that the user asks of the loop from another process. */
export type Request = z.infer<typeof schema> & { id: string };

const folder = ({ privateDir }: Project): string => join(privateDir, "inbox");

let posted = 0;

/** One file a request, so that writers never meet. Names sort by time. */
export function postRequest(project: Project, kind: Request["kind"], text = ""): string {
  const id = `${Date.now()}-${process.pid}-${posted++}.json`;
  new StateFile(join(folder(project), id), schema).write({ kind, text });
  return id;
}

export function readRequests(project: Project): Request[] {
  return listFolder(folder(project)).filter((id) => id.endsWith(".json")).flatMap((id) => {
    const request = new StateFile(join(folder(project), id), schema).read();
    return request ? [{ ...request, id }] : [];
  });
}

export const removeRequest = (project: Project, id: string): void => remove(join(folder(project), id));
