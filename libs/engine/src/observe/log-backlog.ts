import { partitionName } from '@floodgate/contracts';
import type { Offsets } from '../consume/offsets.ts';
import type { Lag, Log, Partition } from '../ports/log.ts';
import { merge, type Queue } from './survey.ts';

/** A partition as its owner sees it. Records finish in any order, which a commit does not show. */
export interface Window {
  at: Partition;
  offsets: Offsets;
  lastRead: { atMs: number };
}

/** By partition: the next offset to read, how many before it are unfinished, and since when. */
export type WindowReport = Record<string, [next: number, unfinished: number, sinceMs: number]>;

/** Leaves out the idle ones, and so those whose reading may be stuck. */
export function reportWindows(windows: Window[], nowMs: number, idleMs: number): WindowReport {
  const report: WindowReport = {};
  for (const { at, offsets, lastRead } of windows) {
    const { next, size, oldestAtMs = nowMs } = offsets;
    if (next === undefined || (size === 0 && nowMs - lastRead.atMs > idleMs)) continue;
    report[partitionName(at)] = [next, size, oldestAtMs];
  }
  return report;
}

/** Measures what waits in one group's topics. It asks the log, so it needs no consumer alive. */
export class LogBacklog {
  /** The time of each partition's first unfinished record. A stalled one is read only once. */
  private heads = new Map<string, { offset: number; atMs: number | undefined }>();

  constructor(
    private readonly log: Log,
    private readonly group: string,
    private readonly topics: string[],
  ) {}

  /** By topic. Those that are caught up are absent. */
  async measure(windows: WindowReport): Promise<Map<string, Queue>> {
    const lags = await this.log.lag(this.group, this.topics);
    const known = this.heads;
    this.heads = new Map();
    const queues = new Map<string, Queue>();
    const add = async (lag: Lag): Promise<void> => {
      const { topic, offset, end } = lag;
      const window = windows[partitionName(lag)];
      let queue: Queue;
      if (window) {
        const [next, unfinished, sinceMs] = window;
        queue = { depth: Math.min(end - offset, Math.max(0, end - next) + unfinished), sinceMs };
      } else {
        let head = known.get(partitionName(lag));
        if (head?.offset !== offset) head = { offset, atMs: await this.log.timeAt(lag) };
        this.heads.set(partitionName(lag), head);
        // A transaction's closing marker takes an offset, and is no record.
        queue = { depth: end - offset - (head.atMs ? 0 : 1), sinceMs: head.atMs };
      }
      if (queue.depth > 0) queues.set(topic, merge([queues.get(topic) ?? { depth: 0 }, queue]));
    };
    await Promise.all(lags.map(add));
    return queues;
  }
}
