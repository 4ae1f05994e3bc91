// What agents are told of the markers that core/stream/claims.ts reads.

const BLOCKED = "put `<ralph>BLOCKED: the reason</ralph>`";
const ON_ITS_OWN_LINE = "in your reply, on a line of its own, without the backticks";
const GUTTER_RULE =
  "- If you keep failing in the same way and have no new idea, put `<ralph>GUTTER</ralph>` there instead.";

/** The end of a sentence, for a prompt that has no use for the other markers. */
export const SAY_BLOCKED = `${BLOCKED} ${ON_ITS_OWN_LINE}`;

/** `done` says when to claim, and `where` says where a marker goes. */
export const markerRules = (done = "all the work is done", where = ON_ITS_OWN_LINE): string =>
  `- When ${done}, put \`<ralph>COMPLETE</ralph>\` ${where}.
- If only a person can unblock you, ${BLOCKED} there instead.
${GUTTER_RULE}`;

/** In place of `markerRules`, where a tick says all that a claim would. */
export const giveUpRules = (where = ON_ITS_OWN_LINE): string =>
  `- If only a person can unblock you, ${BLOCKED} ${where}.
${GUTTER_RULE}`;

/** For work that goes box by box. */
export const BOX_MARKERS =
  `- To ask the user something, or to record what you assumed, put \`<ralph>QUESTION: the question</ralph>\` there, and go on.
- A box with no change is reopened. If yours needs none, say why with \`<ralph>ALREADY: the reason</ralph>\` there.`;
