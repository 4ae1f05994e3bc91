import type { Problem } from "../text/problem.ts";
import type { Box } from "./box.ts";

export interface TaskFile {
  boxes: Box[];
  frontMatter: Record<string, unknown>;
  warnings: Problem[];
  /** Where that is not by its mark. It follows "tick it by". */
  howToTick?: string;
  /** Why a run must not start from this file. `boxes` still holds what could be read. */
  refusal?: Problem;
}
