export type Queue = <Result>(task: () => Promise<Result>) => Promise<Result>;

/** A queue whose tasks run in the order given, each when the last has ended, well or badly. */
export function oneAtATime(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => {});
    return result;
  };
}
