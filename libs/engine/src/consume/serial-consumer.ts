import { partitionName } from '@floodgate/contracts';
import type { Partition, StoredRecord, Subscriber, Subscription } from '../ports/log.ts';
import type { Runtime } from '../runtime.ts';
import { Activity, Lifetime, within } from '../waiting.ts';

export interface SerialHandler extends Pick<Subscriber, 'group' | 'trim' | 'gatherMs'> {
  topics: string[];
  /**
   * Handles records from the front of the list and returns how many. It is called again after a
   * failure, so it must be safe to repeat. `term` ends when the partition is taken away.
   */
  handle(
    from: Partition,
    records: StoredRecord[],
    term: Lifetime,
    /** The append time of the oldest record that could be read again. */
    uncommittedSinceMs: number,
  ): Promise<number>;
  /** Told when all that has been handled is committed. */
  onCaughtUp?(at: Partition): void;
}

interface Backlog extends Partition {
  records: StoredRecord[];
  working: boolean;
  paused: boolean;
  handled?: number;
  handledAtMs?: number;
  uncommittedSinceMs?: number | undefined;
  committed?: number;
}

const MAX_BUFFERED = 2000;
const COMMIT_EVERY_MS = 500;

/** Reads topics strictly in order within each partition, and partitions side by side. */
export class SerialConsumer {
  private readonly subscription: Subscription;
  private backlogs = new Map<string, Backlog>();
  private term: Lifetime;
  private activity = new Activity();
  private commits: Promise<void> = Promise.resolve();

  constructor(
    private readonly runtime: Runtime,
    private readonly handler: SerialHandler,
  ) {
    this.term = new Lifetime(runtime);
    this.subscription = runtime.log.subscribe({
      group: handler.group,
      topicSets: handler.topics.map((topic) => [topic]),
      trim: handler.trim,
      gatherMs: handler.gatherMs,
      onAssigned: () => this.startTerm(),
      onRecords: (from, records) => this.take(from, records),
      onRevoked: () => this.endTerm(),
    });
  }

  isReady(): boolean {
    return this.subscription.isJoined();
  }

  stop(): Promise<void> {
    return this.subscription.close();
  }

  private startTerm(): void {
    this.backlogs = new Map();
    this.activity = new Activity();
    this.term = new Lifetime(this.runtime);
    this.commits = this.term.loop('commit offsets', async () => {
      await this.commit();
      return COMMIT_EVERY_MS;
    });
  }

  private async endTerm(): Promise<void> {
    const { clock } = this.runtime;
    this.term.end();
    await within(clock, 1500, Promise.all([this.activity.idle(), this.commits]));
    await within(clock, 1000, this.commit());
  }

  private take(from: Partition, records: StoredRecord[]): void {
    const name = partitionName(from);
    const backlog = this.backlogs.get(name) ?? {
      ...from,
      records: [],
      working: false,
      paused: false,
    };
    this.backlogs.set(name, backlog);
    backlog.records = backlog.records.concat(records);
    const bytes = backlog.records.reduce((sum, { value }) => sum + value.length, 0);
    if (backlog.records.length > MAX_BUFFERED || bytes > MAX_BUFFERED * 1024) {
      backlog.paused = true;
      this.subscription.pause(backlog);
    }
    if (!backlog.working) void this.work(backlog, this.term, this.activity);
  }

  private async work(backlog: Backlog, term: Lifetime, activity: Activity): Promise<void> {
    backlog.working = true;
    activity.begin();
    while (backlog.records.length > 0 && !term.ended) {
      await term.persist(`handle ${backlog.topic}`, async () => {
        const sinceMs = (backlog.uncommittedSinceMs ??= backlog.records[0]?.timestampMs ?? 0);
        const count = await this.handler.handle(backlog, backlog.records, term, sinceMs);
        const last = backlog.records[count - 1];
        if (last)
          Object.assign(backlog, { handled: last.offset + 1, handledAtMs: last.timestampMs });
        backlog.records = backlog.records.slice(count);
      });
    }
    if (backlog.paused && !term.ended) this.subscription.resume(backlog);
    backlog.paused = false;
    backlog.working = false;
    activity.finish();
  }

  private async commit(): Promise<void> {
    const moved = [...this.backlogs.values()].flatMap((backlog) => {
      const { topic, partition, handled: offset, committed } = backlog;
      return offset === undefined || offset === committed
        ? []
        : [{ backlog, position: { topic, partition, offset }, atMs: backlog.handledAtMs }];
    });
    if (moved.length === 0) return;
    try {
      await this.subscription.commit(moved.map(({ position }) => position));
    } catch {
      // The next round tries again, and replaying is harmless.
      return;
    }
    for (const { backlog, position, atMs } of moved) {
      const caughtUp = !backlog.working && backlog.handled === position.offset;
      backlog.committed = position.offset;
      backlog.uncommittedSinceMs = caughtUp ? undefined : atMs;
      if (caughtUp) this.handler.onCaughtUp?.(backlog);
    }
  }
}
