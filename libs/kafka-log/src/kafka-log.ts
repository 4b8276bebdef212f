import { messageOf } from '@floodgate/contracts';
import type { Log } from '@floodgate/engine';
import { Cluster } from './cluster.ts';
import { registerCodecs } from './codecs.ts';
import { LagMeter } from './lag-meter.ts';
import { partitionForKey } from './murmur2.ts';
import type { KafkaLogOptions } from './options.ts';
import { Producer } from './producer.ts';
import { KafkaSubscription } from './subscription.ts';
import { openTopics } from './topics.ts';
import { retryFor } from './waiting.ts';

const CONNECT_RETRY_MS = 5000;
const METADATA_REFRESH_MS = 30_000;

/** By what a failure to connect says. */
const REMEDIES: [RegExp, string][] = [
  [/altnames/i, 'Use host names that the certificates list'],
  [/certificate required|bad certificate/i, 'Set KAFKA_SSL_CERT and KAFKA_SSL_KEY'],
  [/certificate/i, "Set KAFKA_SSL_CA to the PEM file of the brokers' authority"],
  [/authentication failed/i, 'Check KAFKA_SASL_USERNAME and KAFKA_SASL_PASSWORD'],
  [/SASL mechanism/i, 'Set KAFKA_SASL_MECHANISM to one that the brokers offer'],
  [/./, 'Check that it is running, and whether it needs KAFKA_SSL or KAFKA_SASL_MECHANISM'],
];

/**
 * The log on Kafka. kafkajs supplies the protocol, TLS and SASL. Its producer and consumer are not
 * used: when a leader moves, one can drop records and the other skip them or rejoin unannounced.
 */
export async function connectKafkaLog(options: KafkaLogOptions): Promise<Log> {
  registerCodecs();
  const cluster = await reach(options);
  const producer = new Producer(cluster);
  const meter = new LagMeter(cluster);
  const refresher = setInterval(() => void cluster.refresh(), METADATA_REFRESH_MS).unref();
  /** Fixed once opened, so that a key never changes partition under a running process. */
  const counts = new Map<string, number>();
  let closed = false;

  const partitionCount = (topic: string) => {
    const count = counts.get(topic);
    if (count === undefined) throw new Error(`Topic "${topic}" was not opened`);
    return count;
  };

  return {
    async openTopics(specs) {
      const unopened = new Map(specs.map((spec) => [spec.name, spec]));
      for (const topic of counts.keys()) unopened.delete(topic);
      await openTopics(cluster, [...unopened.values()]);
      for (const { name, outbound } of unopened.values()) {
        counts.set(name, cluster.partitionCount(name));
        if (outbound) producer.unhurried.add(name);
      }
    },
    partitionCount,
    partitionOf: (topic, key) => partitionForKey(key, partitionCount(topic)),
    append(to, records) {
      if (closed) return Promise.reject(new Error('The log is closed'));
      if (to.partition >= 0 && to.partition < cluster.partitionCount(to.topic)) {
        return producer.append(to, records);
      }
      return Promise.reject(
        new Error(`Topic "${to.topic}" was not opened, or has no partition ${to.partition}`),
      );
    },
    subscribe(subscriber) {
      for (const topics of subscriber.topicSets) {
        if (new Set(topics.map(partitionCount)).size <= 1) continue;
        const actual = topics.map((topic) => `"${topic}" has ${partitionCount(topic)}`).join(', ');
        throw new Error(
          `Topics that are read together need equal partition counts, but ${actual}. Add partitions to the smaller ones once they are drained.`,
        );
      }
      return new KafkaSubscription(cluster, subscriber);
    },
    lag: (group, topics) =>
      meter.lag(
        group,
        topics.flatMap((topic) =>
          Array.from({ length: partitionCount(topic) }, (_, partition) => ({ topic, partition })),
        ),
      ),
    timeAt: (position) => meter.timeAt(position),
    async close() {
      closed = true;
      clearInterval(refresher);
      meter.close();
      await producer.close();
      cluster.close();
    },
  };
}

async function reach(options: KafkaLogOptions): Promise<Cluster> {
  const { brokers } = options;
  if (brokers.length === 0 || !brokers.every((address) => /^[^\s/,]+:\d{1,5}$/.test(address))) {
    throw new Error(`Kafka brokers are given as host:port, not as ${JSON.stringify(brokers)}.`);
  }
  const cluster = new Cluster(options);
  try {
    await retryFor(CONNECT_RETRY_MS, () => cluster.describe([]));
    return cluster;
  } catch (error) {
    cluster.close();
    const reason = messageOf(error);
    const remedy = REMEDIES.find(([sign]) => sign.test(reason))?.[1];
    throw new Error(`Cannot connect to Kafka at ${brokers.join(', ')} (${reason}). ${remedy}.`);
  }
}
