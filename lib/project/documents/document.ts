/** What could be read of a requirements document. */
export interface DocumentText {
  text: string;
  /** The ending, such as ".txt", for a file that holds this text. */
  extension: string;
  /** What the text lacks. */
  warning?: string;
}
