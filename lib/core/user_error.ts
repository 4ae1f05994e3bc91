/** A problem that the user can fix. Its message says what failed, with which value, and what to do next. */
export class UserError extends Error {
  constructor(message: string, readonly exitCode: number = 1) {
    super(message);
  }
}

/** The command line or a setting is wrong. */
export class UsageError extends UserError {
  constructor(message: string) {
    super(message, 2);
  }
}

export const messageOf = (error: unknown): string => error instanceof Error ? error.message : String(error);
