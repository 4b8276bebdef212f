import { partitionName } from '@floodgate/contracts';
import type { Lag, Partition, Position } from '@floodgate/engine';
import Batch from 'kafkajs/src/consumer/batch.js';
import { Channels } from './channel.ts';
import { addressOf, type Cluster } from './cluster.ts';
import { errorOf } from './errors.ts';
import { byTopic, groupBy } from './partitions.ts';
import { retryFor } from './waiting.ts';
import type { ByTopic } from './wire.ts';

const RETRY_MS = 3000;
const LATEST = -1;
const EARLIEST = -2;

const offsetsIn = (responses: ByTopic<{ offset: string }>): [string, number][] =>
  responses.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, offset }): [string, number] => [
      partitionName({ topic, partition }),
      Number(offset),
    ]),
  );

/** Measures how far a group is behind, without joining it. */
export class LagMeter {
  readonly #cluster: Cluster;
  readonly #channels: Channels;
  /** By group, the end at which each partition was last seen caught up. Idle ones cost one request. */
  readonly #caughtUp = new Map<string, Map<string, number>>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#channels = new Channels(cluster.options);
  }

  /** A leader that is just changing is no outage. */
  lag(group: string, partitions: Partition[]): Promise<Lag[]> {
    return retryFor(RETRY_MS, () => this.#measure(group, partitions));
  }

  async #measure(group: string, partitions: Partition[]): Promise<Lag[]> {
    const caughtUp = this.#caughtUp.get(group) ?? new Map<string, number>();
    this.#caughtUp.set(group, caughtUp);
    const ends = await this.#offsets(partitions, LATEST);
    const moved = partitions.filter(
      (at) => ends.get(partitionName(at)) !== (caughtUp.get(partitionName(at)) ?? 0),
    );
    if (moved.length === 0) return [];
    const [committed, starts] = await Promise.all([
      this.#committed(group, moved),
      this.#offsets(moved, EARLIEST),
    ]);
    return moved.flatMap((at) => {
      const name = partitionName(at);
      const end = ends.get(name) ?? 0;
      const offset = Math.max(committed.get(name) ?? 0, starts.get(name) ?? 0);
      if (offset < end) return [{ ...at, offset, end }];
      caughtUp.set(name, end);
      return [];
    });
  }

  async timeAt({ offset, ...at }: Position): Promise<number | undefined> {
    // A broker returns one whole batch, however small the limit.
    const topics = byTopic([{ ...at, fetchOffset: offset, maxBytes: 4096 }]);
    const reply = await this.#channels.call(this.#leaderOf(at), (broker) =>
      broker.fetch({ maxWaitTime: 0, maxBytes: 4096, topics }),
    );
    const fetched = reply.responses[0]?.partitions[0];
    if (!fetched || fetched.errorCode !== 0) throw errorOf(fetched?.errorCode ?? reply.errorCode);
    const [first] = new Batch(at.topic, String(offset), fetched).messages;
    return first && Number(first.timestamp);
  }

  close() {
    this.#channels.close();
  }

  async #offsets(partitions: Partition[], timestamp: number): Promise<Map<string, number>> {
    try {
      const asked = Array.from(
        groupBy(partitions, (at) => this.#leaderOf(at)),
        ([leader, led]) => {
          const topics = byTopic(led.map((at) => ({ ...at, timestamp })));
          return this.#channels.call(leader, (broker) => broker.listOffsets({ topics }));
        },
      );
      return new Map((await Promise.all(asked)).flatMap(({ responses }) => offsetsIn(responses)));
    } catch (error) {
      void this.#cluster.refresh();
      throw error;
    }
  }

  async #committed(groupId: string, partitions: Partition[]): Promise<Map<string, number>> {
    const { coordinator } = await this.#cluster.askAny((broker) =>
      broker.findGroupCoordinator({ groupId, coordinatorType: 0 }),
    );
    const { responses } = await this.#channels.call(addressOf(coordinator), (broker) =>
      broker.offsetFetch({ groupId, topics: byTopic(partitions) }),
    );
    return new Map(offsetsIn(responses));
  }

  #leaderOf(at: Partition): string {
    const leader = this.#cluster.leaderOf(at);
    if (leader === undefined) throw new Error(`${partitionName(at)} has no leader`);
    return leader;
  }
}
