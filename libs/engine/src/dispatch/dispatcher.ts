import { messageOf, partitionName } from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import type { Rejections } from '../intake/rejections.ts';
import type { Assignment, Subscription } from '../ports/log.ts';
import type { Runtime } from '../runtime.ts';
import { Lifetime, within } from '../waiting.ts';
import type { Lane } from './lane.ts';
import type { Sender } from './sender.ts';
import { Shard } from './shard.ts';

const COMMIT_EVERY_MS = 500;
/** Slower calls do not hold up a rebalance: the next owner waits for them, chat by chat. */
const HANDOVER_MS = 1000;

/** Consumes the lanes of its senders, and makes their calls. */
export class Dispatcher {
  private readonly subscription: Subscription;
  private readonly runtime: Runtime;
  private readonly life: Lifetime;
  private readonly retired = new WeakSet<Shard>();
  private shards: Shard[] = [];
  private readonly lanes = new Map<string, Lane>();
  private committing: Promise<void> = Promise.resolve();

  constructor(
    private readonly directory: Directory,
    private readonly rejections: Rejections,
    role: 'dispatcher' | 'forwarder',
    readonly senders: Sender[],
  ) {
    const { runtime, topics } = directory;
    this.runtime = runtime;
    this.life = new Lifetime(runtime);
    this.subscription = runtime.log.subscribe({
      group: topics.group(role),
      topicSets: senders.map(({ lanes, destination }) =>
        destination.priorities.map((priority) => lanes[priority]),
      ),
      trim: true,
      onAssigned: (assignments) => this.startTerm(assignments),
      onRecords: (from, records) => this.lanes.get(partitionName(from))?.take(records),
      onRevoked: () => this.endTerm(),
    });
    void this.life.loop('commit offsets', async () => {
      await this.commit(this.shards);
      return COMMIT_EVERY_MS;
    });
  }

  isReady(): boolean {
    return this.subscription.isJoined();
  }

  windows(): Lane[] {
    return [...this.lanes.values()];
  }

  /** Hands the partitions over, then lets the calls in flight end. */
  async stop(limitMs: number): Promise<void> {
    const { clock, logger } = this.runtime;
    this.life.end();
    await this.subscription.close();
    const idle = Promise.all(this.senders.map(({ activity }) => activity.idle()));
    if (!(await within(clock, limitMs, idle))) {
      logger.warn({}, 'stopping with calls unrecorded; they will be treated as in doubt');
    }
    for (const sender of this.senders) sender.stop();
  }

  private startTerm(assignments: Assignment[]): void {
    for (const sender of this.senders) {
      const topics = Object.values(sender.lanes);
      const marks = new Map<number, number>();
      for (const { topic, partition, metadata } of assignments) {
        if (!topics.includes(topic)) continue;
        marks.set(partition, Math.max(marks.get(partition) ?? 0, Number(metadata) || 0));
      }
      for (const [partition, mark] of marks) {
        const shard = new Shard(
          sender,
          partition,
          this.subscription,
          this.directory,
          this.rejections,
        );
        this.shards.push(shard);
        for (const lane of Object.values(shard.lanes)) this.lanes.set(partitionName(lane.at), lane);
        void shard.start(mark);
      }
    }
    this.runtime.logger.info({ partitions: this.shards.length }, 'partitions assigned');
  }

  private async endTerm(): Promise<void> {
    const { shards, runtime } = this;
    this.shards = [];
    this.lanes.clear();
    await within(runtime.clock, HANDOVER_MS, Promise.all(shards.map((shard) => shard.stop())));
    await within(runtime.clock, HANDOVER_MS, this.commit(shards));
    // A commit that is still waiting for the store must not land in the next term.
    for (const shard of shards) this.retired.add(shard);
  }

  private commit(shards: Shard[]): Promise<void> {
    this.committing = this.committing.then(async () => {
      try {
        const moved = shards.filter((shard) => shard.hasMoved);
        const prepared = await Promise.all(moved.map((shard) => shard.prepareCommit()));
        const positions = prepared.flatMap((commit) => commit.positions);
        if (positions.length === 0 || shards.some((shard) => this.retired.has(shard))) return;
        await this.subscription.commit(positions);
        for (const commit of prepared) commit.done();
      } catch (error) {
        this.runtime.logger.debug({ cause: messageOf(error) }, 'a commit failed');
      }
    });
    return this.committing;
  }
}
