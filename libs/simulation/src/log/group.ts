import { partitionName } from '@floodgate/contracts';
import type { Partition, Position } from '@floodgate/engine';

export interface Member {
  readonly topicSets: string[][];
  /** Its term is over: it should drain and join again. */
  onRebalance(): void;
  onAssignment(generation: number, positions: Position[]): void;
}

/** A consumer group's coordinator. Every change waits for all members, as Kafka's does. */
export class Group {
  private readonly members = new Map<Member, 'waiting' | 'serving'>();
  private readonly commits = new Map<string, Position>();
  private readonly highest = new Map<string, number>();
  private generation = 0;

  constructor(private readonly partitionCount: (topic: string) => number) {}

  join(member: Member): void {
    this.members.set(member, 'waiting');
    this.rebalance();
  }

  leave(member: Member): void {
    if (this.members.delete(member)) this.rebalance();
  }

  commit(member: Member, generation: number, positions: Position[]): void {
    if (!this.members.has(member) || generation !== this.generation) {
      throw new Error('The group has moved on');
    }
    for (const position of positions) {
      this.commits.set(partitionName(position), position);
      this.highest.set(partitionName(position), Math.max(position.offset, this.reached(position)));
    }
  }

  /** The furthest commit. One that arrives late can take the current one back. */
  reached(at: Partition): number {
    return this.highest.get(partitionName(at)) ?? 0;
  }

  committed(at: Partition): Position {
    return this.commits.get(partitionName(at)) ?? { ...at, offset: 0 };
  }

  private rebalance(): void {
    const members = [...this.members.keys()];
    const serving = members.filter((member) => this.members.get(member) === 'serving');
    for (const member of serving) member.onRebalance();
    if (serving.length > 0) return;

    const generation = ++this.generation;
    members.forEach((member, index) => {
      // The generation moves the partitions round, so that each rebalance changes owners.
      const owned = member.topicSets.flatMap((topics, set) =>
        topics.flatMap((topic) =>
          Array.from({ length: this.partitionCount(topic) }, (_, partition) => ({
            topic,
            partition,
          })).filter(({ partition }) => (partition + set + generation) % members.length === index),
        ),
      );
      this.members.set(member, 'serving');
      member.onAssignment(
        generation,
        owned.map((at) => this.committed(at)),
      );
    });
  }
}
