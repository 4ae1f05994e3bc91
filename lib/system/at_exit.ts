const tasks: (() => Promise<unknown>)[] = [];

/** Lets a module tidy up before the process exits, without the entry point having to load it. */
export function atExit(task: () => Promise<unknown>): void {
  tasks.push(task);
}

export const runExitTasks = (): Promise<unknown> => Promise.allSettled(tasks.map((task) => task()));
