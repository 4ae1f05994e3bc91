/** A task file that is yet to be written. */
export interface Draft {
  text: string;
  /** Where its run is to open a pull request. */
  branch?: string;
  /** It is the task that was there, with more boxes. */
  keepsTask?: boolean;
}
