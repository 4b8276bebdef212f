import { messageOf, partitionName, UnavailableError } from '@floodgate/contracts';
import type { LogRecord, Partition } from '@floodgate/engine';
import { AppendQueue } from './append-queue.ts';
import { Channels } from './channel.ts';
import type { Cluster } from './cluster.ts';
import { errorOf, isRetriable } from './errors.ts';
import { byTopic, groupBy } from './partitions.ts';
import { produce } from './produce-request.ts';
import { RETRY_DELAY_MS } from './waiting.ts';

/** With the last attempt's own timeout, an append is answered within 15 s. */
const RETRY_FOR_MS = 10_000;
const LINGER_MS = 10;
const MAX_REQUEST_BYTES = 2 * 1024 * 1024;

/**
 * Keeps one request in flight per broker, carrying a batch for each partition that it leads.
 * Each partition's answer is judged alone, so one that fails neither loses nor repeats the others.
 */
export class Producer {
  /** Topics whose records wait a moment for company. */
  readonly unhurried = new Set<string>();
  readonly #cluster: Cluster;
  readonly #channels: Channels;
  readonly #queues = new Map<string, AppendQueue[]>();
  /** Queues with a batch to send, longest waiting first. */
  readonly #ready = new Set<AppendQueue>();
  readonly #lingering = new Set<AppendQueue>();
  readonly #busyBrokers = new Set<string>();
  #flushScheduled = false;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#channels = new Channels(cluster.options);
  }

  append(to: Partition, records: LogRecord[]): Promise<void> {
    if (records.length === 0) return Promise.resolve();
    let queues = this.#queues.get(to.topic);
    if (!queues) this.#queues.set(to.topic, (queues = []));
    const queue = (queues[to.partition] ??= new AppendQueue(to));
    const stored = queue.add(records);
    if (!queue.busy) this.#release(queue);
    return stored;
  }

  async close() {
    const queues = [...this.#queues.values()].flat();
    await Promise.allSettled(queues.map((queue) => queue.stored));
    this.#channels.close();
  }

  #release(queue: AppendQueue) {
    queue.busy = false;
    if (queue.isEmpty) return;
    if (this.unhurried.has(queue.topic) && queue.waitedMs < LINGER_MS) return this.#linger(queue);
    this.#ready.add(queue);
    this.#flushSoon();
  }

  #linger(queue: AppendQueue) {
    queue.busy = true;
    if (this.#lingering.add(queue).size > 1) return;
    setTimeout(() => {
      for (const waited of this.#lingering) this.#ready.add(waited);
      this.#lingering.clear();
      this.#flushSoon();
    }, LINGER_MS);
  }

  /** The appends of one turn of the event loop share a request. */
  #flushSoon() {
    if (this.#flushScheduled || this.#ready.size === 0) return;
    this.#flushScheduled = true;
    setImmediate(() => {
      this.#flushScheduled = false;
      const led = groupBy(this.#ready, (queue) => this.#cluster.leaderOf(queue));
      for (const [leader, queues] of led) {
        if (leader === undefined) {
          for (const queue of queues) this.#retryOrFail(queue, new Error('It has no leader'));
        } else if (!this.#busyBrokers.has(leader)) void this.#send(leader, queues);
      }
    });
  }

  async #send(leader: string, queues: AppendQueue[]) {
    const batches = [];
    let requestBytes = 0;
    for (const queue of queues) {
      if (requestBytes >= MAX_REQUEST_BYTES) break;
      this.#hold(queue);
      const { records, bytes } = queue.seal();
      batches.push({ topic: queue.topic, partition: queue.partition, records, queue });
      requestBytes += bytes;
    }
    const request = byTopic(batches);
    const unconfirmed = new Set(batches.map(({ queue }) => queue));
    let failure: unknown = new Error(`${leader} did not confirm it`);
    this.#busyBrokers.add(leader);
    try {
      const { topics } = await this.#channels.call(leader, (broker) =>
        produce(broker, request, requestBytes),
      );
      for (const { topicName, partitions } of topics) {
        for (const { partition, errorCode } of partitions) {
          const queue = this.#queues.get(topicName)?.[partition];
          if (queue && unconfirmed.delete(queue)) this.#settle(queue, errorCode);
        }
      }
    } catch (error) {
      failure = error;
    }
    for (const queue of unconfirmed) this.#retryOrFail(queue, failure);
    this.#busyBrokers.delete(leader);
    this.#flushSoon();
  }

  #hold(queue: AppendQueue) {
    queue.busy = true;
    this.#ready.delete(queue);
  }

  #settle(queue: AppendQueue, errorCode: number) {
    if (errorCode !== 0) return this.#retryOrFail(queue, errorOf(errorCode));
    queue.confirm();
    this.#release(queue);
  }

  #retryOrFail(queue: AppendQueue, cause: unknown) {
    this.#hold(queue);
    void this.#cluster.refresh();
    if (isRetriable(cause) && queue.waitedMs < RETRY_FOR_MS) {
      setTimeout(() => this.#release(queue), RETRY_DELAY_MS);
      return;
    }
    queue.fail(
      new UnavailableError(
        `Kafka did not store records in ${partitionName(queue)}: ${messageOf(cause)}`,
      ),
    );
    this.#release(queue);
  }
}
