import { partitionName } from '@floodgate/contracts';
import type { Partition, Position, StoredRecord } from '@floodgate/engine';
import Batch from 'kafkajs/src/consumer/batch.js';
import { Channels } from './channel.ts';
import type { Cluster } from './cluster.ts';
import { errorOf } from './errors.ts';
import { FetchSession } from './fetch-session.ts';
import { Outage } from './outage.ts';
import { byTopic, groupBy } from './partitions.ts';
import { toStoredRecord } from './records.ts';
import { backoffMs, sleep } from './waiting.ts';
import type { Fetched } from './wire.ts';

/** A broker answers as soon as it has a record, so this wait sets idle cost and not latency. */
const LONG_POLL_MS = 500;
/** After a poll that found nothing. */
const IDLE_POLL_MS = 5000;
const REPLY_WITHIN_MS = 4500;
const SHORT_POLL_MS = 10;
/** A broker visits every partition of each poll, so polls of many are further apart. */
const PARTITIONS_PER_MS = 100;
const MAX_REST_MS = 20;
const OFFSET_OUT_OF_RANGE = 1;
const EARLIEST = -2;

interface Cursor {
  readonly at: Partition;
  offset: number;
  paused: boolean;
  failures: number;
  /** Set while the partition sits out a failure. */
  retryTimer?: NodeJS.Timeout | undefined;
}

interface Poller {
  readonly channels: Channels;
  readonly waitMs: number;
  /** By broker, the offsets that its open fetch asked for. */
  readonly open: Map<string, Map<Partition, number>>;
  readonly sessions: Map<string, FetchSession>;
}

/**
 * Reads one term's partitions. Each broker holds one long poll. A partition that resumes cannot
 * be added to it, so short polls on a second connection serve that partition until it returns.
 */
export class Reader {
  readonly #cluster: Cluster;
  readonly #gatherMs: number | undefined;
  readonly #deliver: (from: Partition, records: StoredRecord[]) => void;
  readonly #cursors = new Map<string, Cursor>();
  readonly #outage: Outage;
  readonly #long: Poller;
  readonly #short: Poller;
  /** The brokers whose last reply was empty. */
  readonly #quiet = new Set<string>();
  #pollScheduled = false;

  constructor(
    cluster: Cluster,
    positions: Position[],
    gatherMs: number | undefined,
    deliver: (from: Partition, records: StoredRecord[]) => void,
  ) {
    this.#cluster = cluster;
    this.#gatherMs = gatherMs;
    this.#deliver = deliver;
    const { options } = cluster;
    this.#outage = new Outage(options.logger, 'Reading from Kafka');
    const poller = (waitMs: number): Poller => ({
      channels: new Channels(options),
      waitMs,
      open: new Map(),
      sessions: new Map(),
    });
    this.#long = poller(LONG_POLL_MS);
    this.#short = poller(SHORT_POLL_MS);
    for (const { topic, partition, offset } of positions) {
      const at = { topic, partition };
      const cursor = { at, offset: Math.max(offset, 0), paused: false, failures: 0 };
      this.#cursors.set(partitionName(at), cursor);
    }
    this.#pollSoon();
  }

  setPaused(at: Partition, paused: boolean) {
    const cursor = this.#cursors.get(partitionName(at));
    if (!cursor || cursor.paused === paused) return;
    cursor.paused = paused;
    if (!paused) this.#pollSoon();
  }

  /** Nothing is delivered after this. */
  stop() {
    for (const cursor of this.#cursors.values()) {
      cursor.paused = true;
      clearTimeout(cursor.retryTimer);
    }
    this.#cursors.clear();
    this.#long.channels.close();
    this.#short.channels.close();
  }

  #pollSoon() {
    if (this.#pollScheduled) return;
    this.#pollScheduled = true;
    setImmediate(() => {
      this.#pollScheduled = false;
      const wanted = [...this.#cursors.values()].filter((c) => !c.paused && !c.retryTimer);
      for (const [leader, cursors] of groupBy(wanted, ({ at }) => this.#cluster.leaderOf(at))) {
        if (leader !== undefined) this.#poll(leader, cursors, wanted.length === this.#cursors.size);
        else for (const cursor of cursors) this.#retryLater(cursor, new Error('It has no leader'));
      }
    });
  }

  #poll(leader: string, cursors: Cursor[], whole: boolean) {
    const covered = this.#long.open.get(leader);
    if (!covered) {
      // Short polls would have to serve a partition that is left out, for as long as this lasts.
      const idle = whole && this.#quiet.has(leader);
      return void this.#fetch(
        idle ? { ...this.#long, waitMs: IDLE_POLL_MS } : this.#long,
        leader,
        cursors,
      );
    }
    if (this.#short.open.has(leader)) return;
    const uncovered = cursors.filter(({ at }) => !covered.has(at));
    if (uncovered.length > 0) void this.#fetch(this.#short, leader, uncovered);
  }

  async #fetch({ channels, waitMs, open, sessions }: Poller, leader: string, cursors: Cursor[]) {
    const asked = new Map<Partition, number>();
    for (const { at, offset } of cursors) asked.set(at, offset);
    const session = sessions.get(leader) ?? new FetchSession();
    sessions.set(leader, session);
    open.set(leader, asked);
    try {
      const responses = await channels.call(
        leader,
        (broker) => session.fetch(broker, asked, waitMs),
        waitMs + REPLY_WITHIN_MS,
      );
      this.#quiet.add(leader);
      let isBehind = false;
      for (const { topicName: topic, partitions } of responses) {
        for (const fetched of partitions) {
          if (fetched.messages.length > 0) this.#quiet.delete(leader);
          const cursor = this.#cursors.get(partitionName({ topic, partition: fetched.partition }));
          // Polls may overlap. A reply counts only if it continues exactly where the cursor is.
          if (!cursor || cursor.paused || cursor.offset !== asked.get(cursor.at)) continue;
          if (fetched.errorCode !== OFFSET_OUT_OF_RANGE) this.#take(cursor, fetched);
          else await this.#rewind(channels, leader, cursor);
          isBehind ||= cursor.offset < Number(fetched.highWatermark);
        }
      }
      const restMs = this.#gatherMs ?? Math.min(MAX_REST_MS, cursors.length / PARTITIONS_PER_MS);
      if (restMs >= 1 && !isBehind) await sleep(restMs);
    } catch (error) {
      for (const cursor of cursors) this.#retryLater(cursor, error);
    }
    open.delete(leader);
    this.#pollSoon();
  }

  #take(cursor: Cursor, fetched: Fetched) {
    if (fetched.errorCode !== 0) return this.#retryLater(cursor, errorOf(fetched.errorCode));
    cursor.failures = 0;
    this.#outage.succeeded(cursor.at);
    if (fetched.messages.length === 0) return;
    const batch = new Batch(cursor.at.topic, String(cursor.offset), fetched);
    const records = batch.messages.map(toStoredRecord);
    cursor.offset = Number(batch.lastOffset()) + 1;
    if (records.length > 0) this.#deliver(cursor.at, records);
  }

  /** To the oldest record, never to the end: a repeat is absorbed, and a skip is a loss. */
  async #rewind(channels: Channels, leader: string, cursor: Cursor) {
    const { at, offset } = cursor;
    const topics = byTopic([{ ...at, timestamp: EARLIEST }]);
    const { responses } = await channels.call(leader, (broker) => broker.listOffsets({ topics }));
    if (cursor.offset !== offset) return;
    cursor.offset = Number(responses[0]?.partitions[0]?.offset ?? offset);
    if (offset === 0) return;
    this.#cluster.options.logger.warn(
      { ...at, offset, oldestOffset: cursor.offset },
      'Kafka no longer has the next record; reading on from the oldest that it has',
    );
  }

  #retryLater(cursor: Cursor, error: unknown) {
    if (cursor.paused || cursor.retryTimer) return;
    this.#outage.failed(error, cursor.at);
    const retry = () => {
      cursor.retryTimer = undefined;
      this.#pollSoon();
    };
    cursor.retryTimer = setTimeout(retry, backoffMs(++cursor.failures));
    void this.#cluster.refresh();
  }
}
