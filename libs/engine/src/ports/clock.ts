export interface Clock {
  /** Epoch milliseconds, agreeing with the store's clock. */
  nowMs(): number;
  /** Returns a function that cancels the timer. */
  after(delayMs: number, run: () => void): () => void;
  /** Runs once the events at hand are handled, so that what they ask for forms one batch. */
  soon(run: () => void): void;
}

/** `offsetMs` is how far the store's clock is ahead of this machine's. */
export function systemClock(offsetMs: () => number = () => 0): Clock {
  const due: (() => void)[] = [];
  // In one task, so that the batches of many bots can share a write to the network.
  const runDue = (): void => due.splice(0).forEach((run) => run());
  return {
    nowMs: () => Date.now() + offsetMs(),
    after(delayMs, run) {
      const timer = setTimeout(run, Math.max(0, Math.ceil(delayMs)));
      return () => clearTimeout(timer);
    },
    soon(run) {
      if (due.push(run) === 1) setImmediate(runDue);
    },
  };
}
