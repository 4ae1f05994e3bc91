import { Buffer } from "node:buffer";
import { withoutPassingTests } from "../checks/failure_lines.ts";
import { listSome } from "../text/format.ts";
import { indent, oneLine, plainText } from "../text/plain_text.ts";
import { blocking, type Finding, itemsOf } from "./finding.ts";
import type { IterationResult, WorkStatus } from "./outcome.ts";

export const MOST_NOTE_BYTES = 4000;
/** Enough for any lead, and a line of its body. */
const LEAST_BYTES = 300;
const HEADING = "\n\n## Notes from ralph\n\n";

/** What a fresh agent cannot read from the files. */
export interface NoteFacts {
  status: Pick<WorkStatus, "boxes" | "findings">;
  last?: IterationResult & { box?: string };
  steering: string[];
  /** Uncommitted files that an earlier iteration left. */
  leftovers: string[];
  /** Uncommitted files that may be anyone's, or are a parked box's. */
  unclear?: string[];
  /** What the place has done to the files for this agent. */
  aboutFiles?: string[];
  /** Uncommitted files that were there before ralph. */
  usersFiles: string[];
}

interface Note {
  lead: string;
  body?: string;
  /** When it is too long, a command's output keeps its end, and all else its start. */
  keepEnd?: boolean;
  /** It gets its room before the others share the rest. */
  first?: boolean;
}

const bullets = (items: string[]): string => items.map((item) => `- ${oneLine(item, 300)}`).join("\n");

function handOver({ box, written, lastFailedCommand }: NonNullable<NoteFacts["last"]>): Note {
  const facts = [
    box && `It was working on: ${box}`,
    written.length > 0 && `Files that it touched: ${listSome(written, 10)}`,
    lastFailedCommand && `Its last failure: ${lastFailedCommand}`,
  ];
  const lead = "Hand-over: the agent before you ran out of context. Carry on where it stopped.";
  return { lead, body: bullets(facts.filter((fact) => typeof fact === "string")) };
}

function noteOn(lead: string, findings: Finding[]): Note {
  const output = findings.find((finding) => finding.output !== undefined)?.output;
  if (output === undefined) return { lead, body: bullets(itemsOf(findings)) };
  const failure = withoutPassingTests(plainText(output).trimEnd());
  return { lead, body: indent(failure || "(it printed nothing)", "    "), keepEnd: true };
}

function* gather(facts: NoteFacts): Generator<Note> {
  const { status: { boxes, findings }, last, steering, leftovers, unclear = [], aboutFiles = [], usersFiles } = facts;
  if (steering.length > 0) yield { lead: "The user says:", body: steering.join("\n"), first: true };
  const unmet = boxes.open > 0
    ? `${boxes.open} of the boxes ${boxes.open === 1 ? "is" : "are"} still open`
    : blocking(findings).find(({ lead }) => !lead)?.text;
  if (last?.markers.claim && unmet) yield { lead: `The last claim to be complete was rejected: ${unmet}.` };
  for (const [lead, alike] of Map.groupBy(findings, ({ lead }) => lead)) if (lead) yield noteOn(lead, alike);
  if (last?.contextFull) yield handOver(last);
  if (last?.ending === "timeout" || last?.ending === "idle") {
    yield { lead: "The agent before you was stopped for taking too long. Avoid commands that wait for ever." };
  }
  if (leftovers.length > 0) {
    yield {
      lead:
        "An earlier iteration left uncommitted changes. Review them, and resume those that belong to your work. Leave the others uncommitted:",
      body: listSome(leftovers, 20),
    };
  }
  for (const text of aboutFiles) yield { lead: oneLine(text, LEAST_BYTES - 50) };
  if (unclear.length > 0) {
    const lead =
      "These uncommitted files may be the user's, or another box's. Do not stage them unless your box needs them:";
    yield { lead, body: listSome(unclear, 20) };
  }
  if (usersFiles.length > 0) {
    const lead = "These uncommitted files are the user's own. Do not commit or revert them unless the task needs it:";
    yield { lead, body: listSome(usersFiles, 20) };
  }
}

const render = ({ lead, body }: Note): string => body ? `${lead}\n\n${body}` : lead;

function shorten(note: Note, bytes: number): string {
  const body = Buffer.from(note.body ?? "");
  const room = Math.max(0, bytes - Buffer.byteLength(note.lead) - 16);
  if (body.length <= room) return render(note);
  const kept = note.keepEnd ? `    …${body.subarray(body.length - room)}` : `${body.subarray(0, room)}…`;
  return render({ lead: note.lead, body: kept.replaceAll("\ufffd", "") });
}

/** The text to append to a prompt, 4 KB at most. Short notes stay whole, and long ones share what is left. */
export function composeNotes(facts: NoteFacts): string {
  const notes = [...gather(facts)];
  if (notes.length === 0) return "";
  const size = (note: Note): number => Buffer.byteLength(render(note));
  const fitted = new Map<Note, string>();
  let room = MOST_NOTE_BYTES - HEADING.length - 2 * notes.length;
  const rank = (note: Note): number => note.first ? 0 : size(note);
  for (const note of notes.toSorted((a, b) => rank(a) - rank(b))) {
    const others = notes.length - fitted.size - 1;
    const text = shorten(note, note.first ? room - others * LEAST_BYTES : Math.floor(room / (others + 1)));
    fitted.set(note, text);
    room -= Buffer.byteLength(text);
  }
  return `${HEADING}${notes.map((note) => fitted.get(note)).join("\n\n")}\n`;
}
