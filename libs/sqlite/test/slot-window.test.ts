import fc from 'fast-check';
import { expect, it } from 'vitest';
import { paceAt } from '../../engine/src/limiter/pace.ts';
import { SlotWindow } from '../src/slot-window.ts';

const requests = fc.array(
  fc.record({
    afterMs: fc.oneof(fc.nat(40), fc.nat(1500)),
    lane: fc.nat(2),
    weight: fc.oneof({ weight: 5, arbitrary: fc.constant(1) }, fc.integer({ min: 1, max: 10 })),
    horizonMs: fc.nat(60),
  }),
  { minLength: 100, maxLength: 400 },
);

it('never grants more than the rate in any second, nor beyond a horizon', () => {
  fc.assert(
    fc.property(fc.integer({ min: 10, max: 60 }), requests, (rate, list) => {
      const [window, pace, grants] = [new SlotWindow(), paceAt(rate), []];
      let nowMs = 1e12;
      for (const { afterMs, lane, weight, horizonMs } of list) {
        const result = window.take([lane, weight, horizonMs], pace, (nowMs += afterMs));
        if (result.kind !== 'granted') continue;
        expect(result.atMs - nowMs).toBeLessThanOrEqual(Math.max(horizonMs, pace.floorHorizonMs));
        grants.push({ atMs: result.atMs, weight });
        const recent = grants.filter(({ atMs }) => atMs > result.atMs - pace.spanMs);
        expect(recent.reduce((sum, grant) => sum + grant.weight, 0)).toBeLessThanOrEqual(rate);
      }
      expect(grants.length).toBeGreaterThan(0);
    }),
    { seed: 1, numRuns: 100 },
  );
});

it('gives the whole rate, evenly, to a caller who comes back when told to', () => {
  fc.assert(
    fc.property(fc.double({ min: 0.5, max: 1000, noNaN: true }), (rate) => {
      const [window, pace, times] = [new SlotWindow(), paceAt(rate), []];
      for (let nowMs = 1e12; times.length < 2000;) {
        const result = window.take([2, 1, 8], pace, nowMs);
        if (result.kind === 'refused') nowMs = result.retryAtMs;
        else times.push(result.atMs);
      }
      expect((1999 * 1000) / (times.at(-1) - times[0]) / rate).toBeGreaterThan(0.96);
      const gaps = times.slice(1).map((time, index) => time - times[index]);
      expect(Math.max(...gaps)).toBeLessThanOrEqual(pace.intervalMs + pace.catchUpMs + 2);
    }),
    { seed: 2, numRuns: 50 },
  );
});

it('gives no head start to a lane that was merely idle', () => {
  const window = new SlotWindow();
  const pace = paceAt(30);
  let nowMs = 0;
  for (let left = 25; left > 0; left--) {
    nowMs += 35;
    expect(window.take([2, 1, 8], pace, nowMs).kind).toBe('granted');
  }
  expect(window.take([1, 1, 10], pace, nowMs).kind).toBe('refused');
});
