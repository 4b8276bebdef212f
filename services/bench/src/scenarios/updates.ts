import { setTimeout as sleep } from 'node:timers/promises';
import { compare, type Contender, percentile, type Scenario } from '../compare.ts';
import { type Backend, BACKENDS, type Rig, tokenOf } from '../rig.ts';
import { LIFTED, Telegram } from '../telegram.ts';
import type { HandlerCounters } from '../updates/handler-main.ts';
import { postUpdates, SECRET } from '../updates/poster.ts';
import { cpuMs } from '../usage.ts';

const RATE = 5000;
const HANDLER_RATE = 3000;
const STALLED_AFTER_MS = 30_000;
const HANDLER = new URL('../updates/handler-main.ts', import.meta.url);
const PEER = new URL('../peers/webhook-main.ts', import.meta.url);

async function deploy(rig: Rig, backend: Backend, handlerUrl?: string) {
  const telegram = await Telegram.start(rig, LIFTED);
  const bench = { token: tokenOf(1), webhook_secret: SECRET, updates_url: handlerUrl };
  return rig.floodgate(backend, telegram.url, { bots: { bench } });
}

const countersOf = async (url: string) => (await (await fetch(url)).json()) as HandlerCounters;

async function taken(url: string, count: number): Promise<HandlerCounters> {
  for (let last = { taken: -1, atMs: 0 }; ; await sleep(50)) {
    const counters = await countersOf(url);
    if (counters.taken >= count) return counters;
    if (counters.taken > last.taken) last = { taken: counters.taken, atMs: Date.now() };
    if (Date.now() - last.atMs > STALLED_AFTER_MS) {
      throw new Error(`The handler got ${counters.taken} of ${count} updates`);
    }
  }
}

type Variant = 'plain' | '10% twice' | 'killed';

/**
 * On Kafka, repeats go to two webhook replicas, and their forwarder yields the cores as it would on
 * another node. Otherwise each process has every role. The kill hits one of two replicas for good;
 * the embedded server is started again.
 */
const wave = (backend: Backend, variant: Variant): Contender => ({
  name: `${backend}, ${variant}`,
  kind: 'floodgate',
  async run(rig) {
    const count = rig.scaled(10 * RATE);
    const handler = await rig.script(HANDLER, { rate: HANDLER_RATE }, false);
    const { serve } = await deploy(rig, backend, handler);
    const replicas = backend === 'Kafka' && variant !== 'plain' ? 2 : 1;
    const roles = backend === 'Kafka' && variant === '10% twice' ? ['webhook'] : undefined;
    const servers = await Promise.all(Array.from({ length: replicas }, () => serve(roles)));
    if (roles) await serve(['forwarder'], ['nice']);
    const urls = servers.map(({ url }) => url);
    const warmUp = Math.ceil(count / 4);
    await postUpdates({ urls, firstId: 1, count: warmUp, rate: HANDLER_RATE });
    await taken(handler, warmUp);

    const crash = async (): Promise<void> => {
      await sleep((500 * count) / RATE);
      await servers[0]!.kill();
      if (replicas === 1) await servers[0]!.start();
    };
    const doubleEvery = variant === '10% twice' ? 10 : undefined;
    const [delaysMs] = await Promise.all([
      postUpdates({ urls, firstId: warmUp + 1, count, rate: RATE, doubleEvery }),
      variant === 'killed' && crash(),
    ]);
    const postedAtMs = Date.now();
    const backlog = warmUp + count - (await countersOf(handler)).taken;
    const { outOfOrder, silentRepeats, flaggedRepeats } = await taken(handler, warmUp + count);
    if (outOfOrder + silentRepeats > 0) {
      throw new Error(
        `${outOfOrder} updates came out of order, and ${silentRepeats} twice unflagged`,
      );
    }
    return {
      acknowledged: delaysMs.length,
      'p50 ms': percentile(delaysMs, 0.5),
      'p99 ms': percentile(delaysMs, 0.99),
      backlog,
      'drained in s': (Date.now() - postedAtMs) / 1000,
      'flagged repeats': flaggedRepeats,
    };
  },
});

export const updates: Scenario = (options) =>
  compare(
    '5,000 updates a second for 10 s, to a handler that takes 3,000. A loss or a disorder fails the run',
    BACKENDS.flatMap((backend) =>
      (['plain', '10% twice', 'killed'] as const).map((variant) => wave(backend, variant)),
    ),
    options,
  );

const intake = (
  name: string,
  kind: Contender['kind'],
  start: (rig: Rig) => Promise<string>,
): Contender => ({
  name,
  kind,
  async run(rig) {
    const count = rig.scaled(100_000);
    const urls = [await start(rig)];
    await postUpdates({ urls, firstId: 1, count: Math.ceil(count / 2) });
    const [startedAtMs, cpuBeforeMs] = [performance.now(), cpuMs(rig.pids)];
    const delaysMs = await postUpdates({ urls, firstId: count + 1, count });
    return {
      'a second': (1000 * count) / (performance.now() - startedAtMs),
      'p99 ms': percentile(delaysMs, 0.99),
      'µs CPU each': (1000 * (cpuMs(rig.pids) - cpuBeforeMs)) / count,
    };
  },
});

export const webhook: Scenario = (options) =>
  compare(
    '100,000 updates on 100 connections, stored and deduplicated',
    [
      intake('bare HTTP', 'floor', (rig) => rig.script(PEER, {})),
      intake('Fastify, BullMQ', 'peer', async (rig) =>
        rig.script(PEER, { redisUrl: await rig.redis() }),
      ),
      ...BACKENDS.map((backend) =>
        intake(
          `Floodgate, ${backend}`,
          'floodgate',
          async (rig) => (await (await deploy(rig, backend)).serve()).url,
        ),
      ),
    ],
    options,
    { 'a second': 'more' },
  );
