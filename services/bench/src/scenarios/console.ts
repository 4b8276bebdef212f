import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@floodgate/client';
import { obtainProgram, until } from '@floodgate/test-stack';
import { chromium } from 'playwright-core';
import { compare, type Contender, type Scenario } from '../compare.ts';
import { API_KEY, type Backend, BACKENDS, type Rig } from '../rig.ts';
import { deploy, overHttp } from '../senders/floodgate.ts';
import { LIFTED, Telegram } from '../telegram.ts';
import { medianMs } from '../timed.ts';

const BOTS = Array.from({ length: 100 }, (_, index) => index + 1);
const FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0].startTime";

async function fileLetters(telegram: Telegram, client: Client, count: number): Promise<void> {
  const fail = (description: string, times: number | string) =>
    telegram.control('faults', { times, effect: { kind: 'error', status: 400, description } });
  // The oldest, so that listing it has to pass all the others.
  await fail('Bad Request: RARE', 1);
  await fail('Bad Request: COMMON', 'always');
  await overHttp(client).messages(1, { from: 7e9, count });
  const allFailed = async () => (await client.deadLetters.causes()).total === count;
  await until('every message has failed', allFailed, 600_000);
}

async function openCold(rig: Rig, url: string) {
  const executablePath = await obtainProgram({
    command: 'chromium',
    install: 'apt-get install chromium',
  });
  const browser = await chromium.launch({ executablePath });
  rig.defer(() => browser.close());
  const page = await browser.newPage();
  await page.addInitScript(`sessionStorage.setItem('api-key', '${API_KEY}')`);
  await page.goto(url);
  await page.locator('canvas').first().waitFor();
  return {
    'charts, ms': await page.evaluate<number>('performance.now()'),
    'first paint, ms': await page.evaluate<number>(FIRST_PAINT),
  };
}

const browsing = (backend: Backend): Contender => ({
  name: `Floodgate, ${backend}`,
  kind: 'floodgate',
  async run(rig) {
    const telegram = await Telegram.start(rig, LIFTED);
    const bots = BOTS.slice(0, rig.scaled(BOTS.length));
    const { url, client } = await (
      await deploy(rig, backend, { apiRoot: telegram.url, bots })
    ).serve();
    // The broker is still making the new partitions, and the first survey waits for that.
    await client.bots.list();
    await sleep(5000);
    const loading = await openCold(rig, url);
    await fileLetters(telegram, client, rig.scaled(100_000));
    const cause = (await client.deadLetters.causes()).causes.at(-1)?.cause;
    return {
      ...loading,
      'causes, ms': await medianMs(() => client.deadLetters.causes()),
      'rarest cause, ms': await medianMs(() => client.deadLetters.list({ cause })),
    };
  },
});

export const browse: Scenario = (options) =>
  compare('The console, with 100 bots and 100,000 dead letters', BACKENDS.map(browsing), options);
