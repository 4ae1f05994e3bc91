import { type BoxRecord, type BoxRecords, emptyRecord, WHOLE_TASK } from "../../core/loop/box_record.ts";
import { type Grounds, type Proof, proofOf } from "../../core/loop/proof.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { type Box, type BoxKey, isTicked } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { TaskState } from "./task_state.ts";

const ATTEMPTS_KEPT = 3;
const QUESTIONS_KEPT = 10;
const WORDS_KEPT = 800;

/** The record of each box: its attempts, questions, answers and parking. With no box, it is that of the task as a whole. */
export class BoxHistory {
  /** The boxes with an answer that no prompt has had yet. */
  private readonly unheard = new Set<BoxKey | undefined>();

  constructor(private readonly state: TaskState, private readonly save: () => void) {}

  get records(): BoxRecords {
    return this.state.records ?? {};
  }

  /** The end of the last agent's last message. */
  get closingWords(): string | undefined {
    return this.state.closingWords;
  }

  of(box: Box | undefined): BoxRecord {
    return this.records[box?.key ?? WHOLE_TASK] ?? emptyRecord();
  }

  isParked = (box: Box): boolean => this.records[box.key]?.parked !== undefined;

  noteWords(text: string | undefined): void {
    this.state.closingWords = text?.trim().slice(-WORDS_KEPT).toWellFormed();
    this.save();
  }

  noteAttempt(box: Box, attempt: BoxRecord["attempts"][number]): void {
    this.update(box, { attempts: [...this.of(box).attempts, attempt].slice(-ATTEMPTS_KEPT) });
  }

  /** False for a question that is known already. */
  ask(box: Box | undefined, question: string): boolean {
    const { questions, answers } = this.of(box);
    if (questions.includes(question) || answers.some((answer) => answer.question.includes(question))) return false;
    this.update(box, { questions: [...questions, question].slice(-QUESTIONS_KEPT) });
    return true;
  }

  noteBriefed(boxes: Box[]): void {
    for (const { key } of boxes) this.unheard.delete(key);
  }

  /** False if an answer has come while the agent worked: that may be just what it lacked. */
  park(box: Box, { reason, detail: text }: Stop): boolean {
    if (this.unheard.delete(box.key)) return false;
    this.update(box, { parked: { reason, text }, rejections: undefined });
    return true;
  }

  /** It answers all that is open, and unparks the box and its `family`. */
  answer(box: Box | undefined, text: string, family: Box[]): void {
    const { questions, answers, parked } = this.of(box);
    for (const relative of family) {
      this.unheard.add(relative.key);
      if (this.records[relative.key]) this.update(relative, { parked: undefined, wasParked: undefined });
    }
    const question = oneLine([parked?.text ?? [], questions].flat().join(" "), 300);
    this.update(box, { questions: [], answers: [...answers, { question, text }] });
  }

  /** A new run tries each box again. */
  unparkAll(): void {
    for (const record of Object.values(this.records)) {
      if (record!.parked) Object.assign(record!, { parked: undefined, wasParked: true });
    }
  }

  /** Adds to what is known of a tick. */
  noteGrounds(boxes: Box[], grounds: Grounds): void {
    const records = this.state.records ??= {};
    for (const box of boxes) {
      const known = this.of(box).grounds;
      const remarks = [...new Set([...known?.remarks ?? [], ...grounds.remarks ?? []])];
      records[box.key] = { ...this.of(box), grounds: { ...known, ...grounds, ...remarks.length > 0 && { remarks } } };
    }
    this.save();
  }

  proofsOf(boxes: Box[], checkPasses: boolean): Proof[] {
    return boxes.filter(isTicked).map(({ key }) => proofOf(this.records[key]?.grounds, checkPasses));
  }

  update(box: Box | undefined, changes: Partial<BoxRecord>): void {
    (this.state.records ??= {})[box?.key ?? WHOLE_TASK] = { ...this.of(box), ...changes };
    this.save();
  }
}
