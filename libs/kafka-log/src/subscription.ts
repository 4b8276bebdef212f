import { once } from 'node:events';
import { partitionName } from '@floodgate/contracts';
import type { Partition, Position, Subscriber, Subscription } from '@floodgate/engine';
import type { Interest } from './assigner.ts';
import type { Cluster } from './cluster.ts';
import { isRebalance, Membership } from './membership.ts';
import { Outage } from './outage.ts';
import { Reader } from './reader.ts';
import { Trimmer } from './trimmer.ts';
import { backoffMs, sleep } from './waiting.ts';

/** Also how soon a member notices a rebalance, during which the whole group waits. */
const HEARTBEAT_MS = 250;
/** Keeps a subscriber that always throws from spinning. */
const FAULT_DELAY_MS = 1000;

interface Term {
  readonly owned: Set<string>;
  /** How many partitions its topics had. */
  readonly partitions: number;
  readonly reader: Reader;
  readonly ending: AbortController;
}

/**
 * Join, serve a term, drain, and join again, until closed. This loop is the only way into the
 * group, so no join can bypass the drain, and a leader or coordinator that moves ends no term.
 */
export class KafkaSubscription implements Subscription {
  readonly #cluster: Cluster;
  readonly #subscriber: Subscriber;
  readonly #membership: Membership;
  readonly #trimmer: Trimmer | undefined;
  readonly #closing = new AbortController();
  #term: Term | undefined;
  #served: Promise<unknown> = Promise.resolve();
  #closed: Promise<void> | undefined;

  constructor(cluster: Cluster, subscriber: Subscriber) {
    this.#cluster = cluster;
    this.#subscriber = subscriber;
    this.#membership = new Membership(cluster, subscriber.group);
    this.#trimmer = subscriber.trim ? new Trimmer(cluster) : undefined;
    void this.#run();
  }

  pause(at: Partition) {
    this.#term?.reader.setPaused(at, true);
  }

  resume(at: Partition) {
    this.#term?.reader.setPaused(at, false);
  }

  async commit(positions: Position[]) {
    // Brokers do not check that a member owns what it commits.
    const foreign = positions.find((position) => !this.#term?.owned.has(partitionName(position)));
    if (foreign)
      throw new Error(`Cannot commit ${partitionName(foreign)}: this member does not own it`);
    if (positions.length === 0) return;
    await this.#membership.commit(positions);
    this.#trimmer?.committed(positions);
  }

  rejoin() {
    this.#term?.reader.stop();
    this.#term?.ending.abort();
  }

  isJoined() {
    return this.#term?.ending.signal.aborted === false;
  }

  close() {
    this.#closing.abort();
    this.rejoin();
    return (this.#closed ??= this.#leave());
  }

  async #leave() {
    // A turn later, since the caller may be inside `onAssigned`, before `#served` is set.
    await Promise.resolve();
    await this.#served;
    this.#trimmer?.close();
    await this.#membership.leave();
  }

  async #run() {
    const { signal } = this.#closing;
    const work = `Joining consumer group "${this.#subscriber.group}"`;
    const outage = new Outage(this.#cluster.options.logger, work);
    for (let failures = 0; !signal.aborted;) {
      try {
        const interest = this.#interest();
        const positions = await this.#membership.join(interest);
        if (signal.aborted) return;
        failures = 0;
        outage.succeeded();
        const serving = this.#serve(interest, positions);
        this.#served = serving;
        if ((await serving) === 'faulted') await sleep(FAULT_DELAY_MS, signal);
      } catch (error) {
        if (signal.aborted || isRebalance(error)) continue;
        outage.failed(error);
        await sleep(backoffMs(++failures), signal);
      }
    }
  }

  #interest(): Interest {
    return this.#subscriber.topicSets.map((topics) =>
      Object.fromEntries(topics.map((topic) => [topic, this.#cluster.partitionCount(topic)])),
    );
  }

  #countPartitions(): number {
    let count = 0;
    for (const topics of this.#subscriber.topicSets) {
      for (const topic of topics) count += this.#cluster.partitionCount(topic);
    }
    return count;
  }

  async #serve(interest: Interest, positions: Position[]) {
    const subscriber = this.#subscriber;
    const { logger } = this.#cluster.options;
    let outcome = 'ended' as 'ended' | 'faulted';
    // The next term reads again whatever a subscriber that threw did not commit.
    const fault = (err: unknown) => {
      logger.error({ group: subscriber.group, err }, 'A subscriber threw; restarting its term');
      outcome = 'faulted';
      this.rejoin();
    };
    const term: Term = {
      owned: new Set(positions.map(partitionName)),
      partitions: interest.flatMap(Object.values).reduce((sum, count) => sum + count, 0),
      ending: new AbortController(),
      reader: new Reader(this.#cluster, positions, subscriber.gatherMs, (from, records) => {
        try {
          subscriber.onRecords(from, records);
        } catch (error) {
          fault(error);
        }
      }),
    };
    const ended = once(term.ending.signal, 'abort');
    const drained = new AbortController();
    this.#term = term;
    void this.#keepAlive(term, drained.signal);
    this.#trimmer?.committed(positions);
    logger.debug({ group: subscriber.group, partitions: [...term.owned] }, 'Joined the group');
    try {
      subscriber.onAssigned(
        positions.map(({ topic, partition, metadata }) => ({ topic, partition, metadata })),
      );
    } catch (error) {
      fault(error);
    }
    await ended;
    try {
      // The group waits for this member's next join, so these commits still count.
      await subscriber.onRevoked();
    } catch (error) {
      fault(error);
    }
    drained.abort();
    this.#term = undefined;
    return outcome;
  }

  /** Heartbeats through the drain too. Ends the term when the group has, or must have, moved on. */
  async #keepAlive(term: Term, drained: AbortSignal) {
    const end = () => void (this.#term === term && this.rejoin());
    const session = setTimeout(() => {
      const { group } = this.#subscriber;
      this.#cluster.options.logger.warn({ group }, 'Lost touch with the group; joining again');
      end();
    }, this.#membership.sessionTimeoutMs);
    drained.addEventListener('abort', () => clearTimeout(session));
    // All of a process's groups beat together: waking up costs an idle one more than the work.
    const nextBeat = () => sleep(HEARTBEAT_MS - (Date.now() % HEARTBEAT_MS) + 1, drained);
    for (await nextBeat(); !drained.aborted; await nextBeat()) {
      try {
        await this.#membership.heartbeat();
        if (!drained.aborted) session.refresh();
      } catch (error) {
        if (isRebalance(error)) end();
      }
      // Partitions were added, and nobody reads them until they are assigned.
      if (this.#countPartitions() !== term.partitions) end();
    }
  }
}
