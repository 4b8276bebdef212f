import type { Partition } from '@floodgate/engine';
import fetchRequest from 'kafkajs/src/protocol/requests/fetch/v11/request.js';
import response from 'kafkajs/src/protocol/requests/fetch/v11/response.js';
import { errorOf } from './errors.ts';
import { byTopic } from './partitions.ts';
import type { Broker, FetchReply } from './wire.ts';

/** Small, since an urgent record is decoded together with whatever shares its reply. */
const PARTITION_BYTES = 64 * 1024;
const REPLY_BYTES = 1024 * 1024;
/** The broker has forgotten the session, or a reply was lost. */
const SESSION_ERRORS = [70, 71];

/**
 * Fetches from one broker, one request at a time. The broker remembers what was asked, so request
 * and reply name only the partitions that have changed. A hundred bots have 1,800.
 */
export class FetchSession {
  #id = 0;
  /** At 0 a request names every partition, and replaces the session. */
  #epoch = 0;
  #known = new Map<Partition, number>();

  /** `offsets` must name a partition by the same object each time. */
  async fetch(broker: Broker, offsets: Map<Partition, number>, maxWaitTime: number) {
    const sessionEpoch = this.#epoch;
    const known = sessionEpoch > 0 ? this.#known : new Map<Partition, number>();
    const changed: (Partition & { fetchOffset: number; maxBytes: number })[] = [];
    offsets.forEach((fetchOffset, at) => {
      if (known.get(at) !== fetchOffset)
        changed.push({ ...at, fetchOffset, maxBytes: PARTITION_BYTES });
    });
    const forgotten = byTopic([...known.keys()].filter((at) => !offsets.has(at)));
    const request = fetchRequest({
      replicaId: -1,
      maxWaitTime,
      minBytes: 1,
      maxBytes: REPLY_BYTES,
      sessionId: this.#id,
      sessionEpoch,
      topics: byTopic(changed),
      forgottenTopics: forgotten.map(({ topic, partitions }) => ({
        topic,
        partitions: partitions.map(({ partition }) => partition),
      })),
    });
    // Any failure leaves it so.
    this.#epoch = 0;
    const reply = (await broker.connectionPool.send({ request, response })) as FetchReply;
    if (sessionEpoch > 0 && SESSION_ERRORS.includes(reply.errorCode)) return [];
    if (reply.errorCode !== 0) throw errorOf(reply.errorCode);
    // A broker may decline to keep a session.
    this.#id = reply.sessionId;
    if (reply.sessionId !== 0) this.#epoch = (sessionEpoch + 1) % 2 ** 31;
    this.#known = offsets;
    return reply.responses;
  }
}
