/** What is to become of one file. With no `text`, it is left as it is, unless `deletes` is set. */
export interface Change {
  path: string;
  text?: string;
  deletes?: boolean;
  /** Tells the user. */
  report: string;
}

/** One thing that ralph adds to an agent's setup. Each method gets the file's present text, and only plans. */
export interface Part {
  path: string;
  add(text: string | undefined): Change;
  /** Nothing when there is nothing of it. */
  remove(text: string): Change | undefined;
}
