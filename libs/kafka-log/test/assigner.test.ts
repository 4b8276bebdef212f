import { partitionName } from '@floodgate/contracts';
import type { Partition } from '@floodgate/engine';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { assign, type Interest } from '../src/assigner.ts';

const RUNS = { seed: 1, numRuns: 300 };
const LANES = ['urgent', 'normal', 'bulk'];

/** Each bot's partition count. */
const bots = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 5 });

const interestIn = (counts: number[], lanesOf = (_bot: number) => LANES): Interest =>
  counts.map((count, bot) => Object.fromEntries(lanesOf(bot).map((l) => [`${bot}.${l}`, count])));

const groupOf = (interests: Interest[]) => new Map(interests.map((set, i) => [`member-${i}`, set]));

const partitionsIn = (interest: Interest) =>
  interest
    .flatMap((set) => Object.entries(set))
    .flatMap(([topic, length]) =>
      Array.from({ length }, (_, partition) => partitionName({ topic, partition })),
    );

/** A bot and a partition number: what must have a single owner. */
const unitsIn = (share: Partition[]) => [
  ...new Set(share.map(({ topic, partition }) => `${topic[0]}/${partition}`)),
];

const spread = (sizes: number[]) => Math.max(...sizes) - Math.min(...sizes);

describe('the assigner', () => {
  it('balances equal members to within one unit, for each bot and over all bots', () => {
    fc.assert(
      fc.property(bots, fc.integer({ min: 1, max: 9 }), (counts, length) => {
        const group = groupOf(Array.from({ length }, () => interestIn(counts)));

        const shares = [...assign(group).values()].map(unitsIn);

        expect(shares.flat()).toHaveLength(counts.reduce((sum, count) => sum + count));
        for (const bot of ['', ...counts.keys()]) {
          const sizes = shares.map((units) => units.filter((u) => u.startsWith(`${bot}`)).length);
          expect(spread(sizes)).toBeLessThanOrEqual(1);
        }
      }),
      RUNS,
    );
  });

  const lanesByBot = fc.array(fc.subarray(LANES), { minLength: 5, maxLength: 5 });
  const mixedMembers = fc
    .tuple(bots, fc.array(lanesByBot, { minLength: 1, maxLength: 6 }))
    .map(([counts, members]) => ({
      counts,
      interests: members.map((lanes) => interestIn(counts, (bot) => lanes[bot] ?? [])),
    }));

  it('gives every partition to exactly one member who subscribes to it', () => {
    fc.assert(
      fc.property(mixedMembers, ({ interests }) => {
        const group = groupOf(interests);

        const shares = assign(group);

        const wanted = new Set(interests.flatMap(partitionsIn));
        expect([...shares.values()].flat().map(partitionName).sort()).toEqual([...wanted].sort());
        for (const [id, share] of shares) {
          const own = partitionsIn(group.get(id) ?? []);
          expect(share.filter((at) => !own.includes(partitionName(at)))).toEqual([]);
        }
      }),
      RUNS,
    );
  });

  it('splits no unit as long as one member reads all its lanes', () => {
    fc.assert(
      fc.property(mixedMembers, ({ counts, interests }) => {
        const shares = assign(groupOf([...interests, interestIn(counts)]));

        const units = [...shares.values()].flatMap(unitsIn);
        expect(units).toEqual([...new Set(units)]);
      }),
      RUNS,
    );
  });
});
