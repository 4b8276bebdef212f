import { setTimeout as sleep } from 'node:timers/promises';
import { compare, type Contender, type Scenario } from '../compare.ts';
import { type Backend, BACKENDS } from '../rig.ts';
import { deploy, overHttp } from '../senders/floodgate.ts';
import { Telegram } from '../telegram.ts';
import { medianMs } from '../timed.ts';
import { cpuMs } from '../usage.ts';

const BOTS = Array.from({ length: 100 }, (_, index) => index + 1);

/** One process with every role and the watch. Redis and the broker are not counted. */
const resting = (backend: Backend): Contender => ({
  name: `Floodgate, ${backend}`,
  kind: 'floodgate',
  async run(rig) {
    const telegram = await Telegram.start(rig, { record: false });
    const settings = { apiRoot: telegram.url, bots: BOTS, rate: 30 };
    const server = await (await deploy(rig, backend, settings)).serve();
    const pids = [server.pid ?? 0];
    const spanMs = rig.scaled(20_000);
    // The start's compiling and garbage are not idle cost.
    await sleep(4 * spanMs);
    const beforeMs = cpuMs(pids);
    await sleep(spanMs);
    const idleMs = cpuMs(pids) - beforeMs;

    const sender = overHttp(server.client);
    await Promise.all(BOTS.map((bot) => sender.broadcast(bot, { from: 7e9, count: 3000 })));
    await sleep(5000);
    return {
      'idle, % of a core': (100 * idleMs) / spanMs,
      'broadcasting, a second each': (await telegram.rateOver(spanMs / 2)) / BOTS.length,
      '429s': (await telegram.counters()).throttled,
      '/metrics ms': await medianMs(async () => (await fetch(`${server.url}/metrics`)).text()),
      '/v1/bots ms': await medianMs(() => server.client.bots.list()),
    };
  },
});

export const bots: Scenario = (options) =>
  compare('100 bots in one process', BACKENDS.map(resting), options);
