import { partitionName } from '@floodgate/contracts';
import type {
  Lag,
  Log,
  LogRecord,
  Partition,
  Position,
  Subscriber,
  Subscription,
  TopicSpec,
} from '@floodgate/engine';
import type { Process } from '../world/process.ts';
import type { Broker } from './broker.ts';
import { MemorySubscription } from './memory-subscription.ts';

interface Outgoing {
  records: LogRecord[];
  sent: boolean;
  stored: Promise<void>;
}

/** One process's client of the broker. */
export class MemoryLog implements Log {
  /** Each partition's last batch. One is in flight at a time, and a failure fails those behind. */
  private readonly outgoing = new Map<string, Outgoing>();

  constructor(
    private readonly broker: Broker,
    private readonly process: Process,
  ) {}

  async openTopics(specs: TopicSpec[]): Promise<void> {
    for (const spec of specs) this.broker.open(spec);
  }

  partitionCount(topic: string): number {
    return this.broker.partitionCount(topic);
  }

  partitionOf(topic: string, key: string): number {
    return this.broker.partitionOf(topic, key);
  }

  append(to: Partition, records: LogRecord[]): Promise<void> {
    const { broker, outgoing } = this;
    const name = partitionName(to);
    const last = outgoing.get(name);
    if (last && !last.sent) {
      last.records.push(...records);
      return last.stored;
    }
    const batch: Outgoing = {
      records: [...records],
      sent: false,
      stored: Promise.resolve(last?.stored)
        .then(() => {
          batch.sent = true;
          return broker.network.request(this.process, () => broker.store(to, batch.records));
        })
        .finally(() => outgoing.get(name) === batch && outgoing.delete(name)),
    };
    outgoing.set(name, batch);
    return batch.stored;
  }

  subscribe(subscriber: Subscriber): Subscription {
    return new MemorySubscription(this.broker, this.process, subscriber);
  }

  lag(group: string, topics: string[]): Promise<Lag[]> {
    const { broker } = this;
    const lagsIn = (topic: string): Lag[] =>
      (broker.topics.get(topic) ?? []).map(({ length: end }, partition) => ({
        ...broker.group(group).committed({ topic, partition }),
        end,
      }));
    return broker.network.request(this.process, () =>
      topics.flatMap(lagsIn).filter(({ offset, end }) => offset < end),
    );
  }

  timeAt(at: Position): Promise<number | undefined> {
    const { broker } = this;
    return broker.network.request(this.process, () => broker.records(at)[at.offset]?.timestampMs);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.outgoing.values()].map(({ stored }) => stored));
  }
}
