import { partitionName } from '@floodgate/contracts';
import type { Position } from '@floodgate/engine';
import { Channels } from './channel.ts';
import type { Cluster } from './cluster.ts';
import { Outage } from './outage.ts';
import { byTopic, groupBy } from './partitions.ts';

const TRIM_INTERVAL_MS = 30_000;

/** Deletes records below committed offsets, at most once per interval. Nothing waits for it. */
export class Trimmer {
  readonly #cluster: Cluster;
  readonly #channels: Channels;
  readonly #outage: Outage;
  readonly #untrimmed = new Map<string, Position>();
  #timer: NodeJS.Timeout | undefined;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#channels = new Channels(cluster.options);
    this.#outage = new Outage(cluster.options.logger, 'Deleting committed records');
  }

  committed(positions: Position[]) {
    for (const position of positions) {
      if (position.offset > 0) this.#untrimmed.set(partitionName(position), position);
    }
    if (!this.#timer) this.#trim();
  }

  close() {
    this.#untrimmed.clear();
    clearTimeout(this.#timer);
    this.#channels.close();
  }

  #trim() {
    this.#timer = undefined;
    if (this.#untrimmed.size === 0) return;
    this.#timer = setTimeout(() => this.#trim(), TRIM_INTERVAL_MS).unref();
    const led = groupBy(this.#untrimmed.values(), (at) => this.#cluster.leaderOf(at));
    for (const [leader, positions] of led) if (leader) void this.#delete(leader, positions);
  }

  async #delete(leader: string, positions: Position[]) {
    try {
      // One topic at a time: kafkajs misreads the errors of a request for several.
      for (const topic of byTopic(positions)) {
        await this.#channels.call(leader, (broker) => broker.deleteRecords({ topics: [topic] }));
      }
    } catch (error) {
      if (this.#untrimmed.size > 0) this.#outage.failed(error);
      return;
    }
    this.#outage.succeeded();
    for (const position of positions) {
      const name = partitionName(position);
      if (this.#untrimmed.get(name) === position) this.#untrimmed.delete(name);
    }
  }
}
