import type { Partition } from '@floodgate/engine';
import type { ByTopic } from './wire.ts';

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The nesting in which requests list partitions. */
export function byTopic<T extends Partition>(items: Iterable<T>): ByTopic<T> {
  const groups = groupBy(items, (item) => item.topic);
  return Array.from(groups, ([topic, partitions]) => ({ topic, partitions }));
}
