/** Whether to wait for a usage limit that lifts at `until`. */
export interface LimitQuestion {
  /** What the agent said of its limit. */
  message: string;
  until: number;
  /** What ralph does if nobody answers. */
  waitsByDefault: boolean;
}
