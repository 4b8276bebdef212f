import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@floodgate/client';
import { FLOODGATE_BIN, run } from '@floodgate/test-stack';
import { compare, type Contender, type Figures, type Scenario } from '../compare.ts';
import { type Backend, BACKENDS, type Rig } from '../rig.ts';
import { peopleCsv } from '../people.ts';
import { deploy } from '../senders/floodgate.ts';
import { batchesOf, TEXT } from '../senders/sender.ts';
import { LIFTED, Telegram } from '../telegram.ts';
import { medianMs, seconds } from '../timed.ts';

const TEMPLATE = `<b>Hi {{ name | default: 'there' }}</b>, your {{ city }} shop says: ${TEXT}`;

async function commandLine(rig: Rig): Promise<Figures> {
  const telegram = await Telegram.start(rig, LIFTED);
  const { env, serve } = await deploy(rig, 'embedded', { apiRoot: telegram.url, bots: [1] });
  const floodgate = (...args: string[]) => run(process.execPath, [FLOODGATE_BIN, ...args], { env });
  const folder = await rig.folder();
  const figures: Figures = {
    '--help, ms': await medianMs(() => floodgate('--help')),
    'bots, no server, ms': await medianMs(() => floodgate('bots')),
  };
  for (const count of [100, rig.scaled(100_000)]) {
    const file = join(folder, `people-${count}.csv`);
    await writeFile(file, peopleCsv(count));
    await telegram.control('reset', {});
    const startedAtMs = Date.now();
    await floodgate('broadcast', file, '--text', TEMPLATE, '--parse-mode', 'HTML', '--yes');
    const { first_delivery_at_ms: firstAtMs } = await telegram.counters();
    figures[`first of ${count}, ms`] = firstAtMs - startedAtMs;
    figures[`all ${count}, s`] = (Date.now() - startedAtMs) / 1000;
  }
  await serve();
  return { ...figures, 'bots, ms': await medianMs(() => floodgate('bots')) };
}

async function countDeadLetters(client: Client): Promise<number> {
  let count = 0;
  let cursor: string | undefined;
  do {
    const page = await client.deadLetters.list({ limit: 1000, cursor });
    count += page.dead_letters.length;
    cursor = page.next ?? undefined;
  } while (cursor);
  return count;
}

const throughApi = (backend: Backend, size: number): Contender => ({
  name: `${backend}, ${size.toLocaleString('en')}`,
  kind: 'floodgate',
  async run(rig) {
    const count = rig.scaled(size);
    const telegram = await Telegram.start(rig, LIFTED);
    const { serve } = await deploy(rig, backend, { apiRoot: telegram.url, bots: [1] });
    const { client } = await serve();
    const { id: audience } = await client.audiences.upload(peopleCsv(count));
    const { id: photo } = await client.media.upload(Buffer.alloc(2e6, 'photo'), 'sale.jpg');
    const rateOf = async (method: string, params: object): Promise<number> => {
      await telegram.control('reset', {});
      const startedAtMs = Date.now();
      await client.broadcasts.start({
        audience,
        method,
        params: { ...params, parse_mode: 'HTML' },
      });
      return (1000 * count) / ((await telegram.received(count)).last_delivery_at_ms - startedAtMs);
    };
    const figures = {
      'templated, a second': await rateOf('sendMessage', { text: TEMPLATE }),
      'with a photo, a second': await rateOf('sendPhoto', { photo, caption: TEMPLATE }),
    };

    const params = { text: '<b>never closed', parse_mode: 'HTML' } as const;
    for (const batch of batchesOf({ from: 8e9, count })) {
      await client.messages.sendMany(batch.map((chat_id) => ({ chat_id, params })));
    }
    while ((await countDeadLetters(client)) < count) await sleep(3000);
    return { ...figures, 'list dead letters, s': await seconds(() => countDeadLetters(client)) };
  },
});

export const features: Scenario = async (options) => {
  const cli: Contender = { name: 'embedded', kind: 'floodgate', run: commandLine };
  await compare('The command line, limits lifted', [cli], options);
  await compare(
    'Over HTTP, limits lifted',
    BACKENDS.flatMap((backend) => [10_000, 100_000].map((size) => throughApi(backend, size))),
    options,
  );
};
