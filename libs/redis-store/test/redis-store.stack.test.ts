import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { Redis } from 'ioredis';
import { pino } from 'pino';
import { describe, expect, inject, it, onTestFinished } from 'vitest';
import { paceAt } from '../../engine/src/limiter/pace.ts';
import { storeContract } from '../../engine/test/store-contract.ts';
import { SlotWindow } from '../../sqlite/src/slot-window.ts';
import { APPLY_SCRIPT } from '../src/apply-script.ts';
import { pack } from '../src/pack.ts';
import { connectRedisStore } from '../src/index.ts';

const stack = inject('stack');
const logger = pino({ level: 'silent' });

describe.skipIf(!stack)('on a real Redis', () => {
  storeContract('Redis', () => connectRedisStore({ url: stack.redisUrl, prefix: 'test', logger }));

  it('grants exactly the slots that the window in memory grants', async () => {
    const redis = new Redis(stack.redisUrl);
    onTestFinished(() => redis.disconnect());
    // Only the clock is replaced, so that both sides see the same times.
    const script = APPLY_SCRIPT.replace("call('TIME')", '{ 0, ARGV[3] * 1000 }');
    const slot = fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 4 }), fc.nat(200));
    const batch = fc.record({
      afterMs: fc.oneof(fc.nat(60), fc.nat(1200)),
      extraWeight: fc.constantFrom(0, 0, 0, 1, 5),
      slots: fc.array(slot, { minLength: 1, maxLength: 6 }),
    });
    const rates = fc.constantFrom(0.7, 3, 17.6, 30, 1000);
    await fc.assert(
      fc.asyncProperty(
        rates,
        fc.array(batch, { minLength: 60, maxLength: 60 }),
        async (rate, batches) => {
          const [base, window] = [`test:{${randomUUID()}}:`, new SlotWindow()];
          let nowMs = 1_800_000_000_000;
          for (const { afterMs, extraWeight, slots } of batches) {
            nowMs += afterMs;
            const pace = { ...paceAt(rate), extraWeight };
            const steps = slots.map((request) => ({
              fences: [],
              guards: [],
              writes: [],
              slot: request,
            }));
            const json = pack({ fences: [], steps, pace });
            const reply = JSON.parse(
              await redis.eval(script, 1, `${base}window`, base, json, nowMs),
            );
            window.charge(extraWeight, nowMs);
            const expected = slots
              .map((request) => window.take(request, pace, nowMs))
              .map((it) => (it.kind === 'granted' ? [it.atMs, it.used, it.total] : it.retryAtMs));
            expect(reply.steps).toEqual(expected);
          }
        },
      ),
      { seed: 3, numRuns: 40 },
    );
  });
});

it('names the setting, and not the password, when Redis cannot be reached', async () => {
  const { freePort } = await import('@floodgate/test-stack');
  const url = `redis://:hunter2@127.0.0.1:${await freePort()}`;
  const error = await connectRedisStore({ url, prefix: 'test', logger }).catch((it) => it);
  expect(error.message).toMatch(/^REDIS_URL: cannot connect to 127.0.0.1:\d+ \(.*ECONNREFUSED/);
  expect(error.message).not.toContain('hunter2');
});
