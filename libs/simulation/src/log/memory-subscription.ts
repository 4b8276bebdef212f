import { partitionName } from '@floodgate/contracts';
import type { Partition, Position, Subscriber, Subscription } from '@floodgate/engine';
import type { Process } from '../world/process.ts';
import type { Broker } from './broker.ts';
import { type Group, type Member } from './group.ts';

const SESSION_MS = 9000;
const HEARTBEAT_MS = 250;
const RECORDS_PER_FETCH = 500;

interface Cursor extends Position {
  paused: boolean;
  fetching: boolean;
}

/** A member of a group. Once silent for a session it is dropped, and finds out only later. */
export class MemorySubscription implements Subscription, Member {
  readonly topicSets: string[][];
  private readonly group: Group;
  private cursors: Map<string, Cursor> | undefined;
  private generation = 0;
  /** The latest generation that the coordinator has given it, which it may not have seen yet. */
  private offered = 0;
  private draining: Promise<void> = Promise.resolve();
  private closed: Promise<void> | undefined;

  constructor(
    private readonly broker: Broker,
    private readonly process: Process,
    private readonly subscriber: Subscriber,
  ) {
    this.topicSets = subscriber.topicSets;
    this.group = broker.group(subscriber.group);
    broker.onStored.add(this.fetch);
    process.onSilent.add(() => {
      if (!process.alive) broker.onStored.delete(this.fetch);
      const { silentSinceMs } = process;
      broker.clock.after(SESSION_MS, () => {
        if (process.silentSinceMs !== silentSinceMs) return;
        this.group.leave(this);
        this.onRebalance();
      });
    });
    this.join();
  }

  onRebalance(): void {
    const { offered } = this;
    this.process.receive(HEARTBEAT_MS / 2, () => this.generation === offered && this.rejoin());
  }

  onAssignment(generation: number, positions: Position[]): void {
    this.offered = generation;
    this.process.receive(this.broker.network.oneWayMs(), () => {
      if (this.closed) return;
      this.generation = generation;
      this.cursors = new Map(
        positions.map((at) => [partitionName(at), { ...at, paused: false, fetching: false }]),
      );
      this.subscriber.onAssigned(
        positions.map(({ topic, partition, metadata }) => ({ topic, partition, metadata })),
      );
      for (const at of positions) this.fetch(at);
    });
  }

  pause(at: Partition): void {
    const cursor = this.cursors?.get(partitionName(at));
    if (cursor) cursor.paused = true;
  }

  resume(at: Partition): void {
    const cursor = this.cursors?.get(partitionName(at));
    if (cursor) cursor.paused = false;
    this.fetch(at);
  }

  commit(positions: Position[]): Promise<void> {
    const { generation } = this;
    const commit = (): void => this.group.commit(this, generation, positions);
    return this.broker.network.request(this.process, commit);
  }

  rejoin(): void {
    if (!this.cursors) return;
    this.cursors = undefined;
    this.draining = this.subscriber.onRevoked().then(() => this.join());
  }

  isJoined(): boolean {
    return !!this.cursors;
  }

  close(): Promise<void> {
    this.rejoin();
    return (this.closed ??= this.draining.then(() => {
      this.broker.onStored.delete(this.fetch);
      this.process.step(() => this.group.leave(this));
    }));
  }

  private join(): void {
    this.process.soon(() => this.closed ?? this.group.join(this));
  }

  private readonly fetch = (at: Partition): void => {
    const cursor = this.cursors?.get(partitionName(at));
    if (!cursor || cursor.paused || cursor.fetching) return;
    const { network } = this.broker;
    const all = this.broker.records(at);
    if (cursor.offset >= all.length) return;
    cursor.fetching = true;
    this.process.receive(network.down ? 1000 : network.oneWayMs(), () => {
      cursor.fetching = false;
      if (cursor.paused || this.cursors?.get(partitionName(at)) !== cursor) return;
      if (!network.down) {
        const records = all.slice(cursor.offset, cursor.offset + RECORDS_PER_FETCH);
        cursor.offset += records.length;
        this.subscriber.onRecords({ topic: at.topic, partition: at.partition }, records);
      }
      this.fetch(at);
    });
  };
}
