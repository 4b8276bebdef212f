import { describe, expect, it } from 'vitest';
import { tokenOf } from '../src/world/world.ts';
import { connectTelegram } from '../src/world/transport.ts';
import { chats, say, setupWorld } from './setup.ts';

/** The round trip to the simulated Telegram, at its longest, with two to the store. */
const IDLE_MS = 70;
const p99 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1];

async function setup(options = {}) {
  const harness = await setupWorld({ replicas: 2, ...options });
  const { world, telegram } = harness;
  let nextUser = 5_000_000;

  /** Through the gateway of any replica. */
  async function call(
    chat_id,
    { priority = 'reply', method = 'sendMessage', text = 'reply' } = {},
  ) {
    const { engine, process } = world.replicas[Math.floor(world.random() * world.replicas.length)];
    const params = { chat_id, text, callback_query_id: '1' };
    const request = { token: tokenOf(1), method, body: JSON.stringify(params), timeoutMs: 30_000 };
    const transport = connectTelegram(process, telegram, () => false);
    const send = () => transport.send({ ...request, mayStart: () => true });
    const startedAtMs = world.clock.nowMs();
    const result = await engine.gateway.pass(world.settings.bots[0], {
      method,
      params,
      priority,
      send,
    });
    return { ...result, tookMs: world.clock.nowMs() - startedAtMs };
  }

  /** Users write at random moments, and each gets one reply. */
  async function replies(perSecond, seconds) {
    const calls = [];
    while (calls.length < perSecond * seconds) {
      await world.advance((-1000 * Math.log(1 - world.random())) / perSecond);
      telegram.userWrote(++nextUser, world.clock.nowMs());
      calls.push(call(nextUser));
    }
    return world.run(Promise.all(calls));
  }

  async function startBroadcast(size) {
    await harness.broadcast({ recipients: chats(size), params: { text: 'news' } });
    await world.advance(5000);
  }

  const count = (text) => telegram.deliveries.filter((it) => it.text === text).length;
  const all = (calls) => world.run(Promise.all(calls));
  return { ...harness, call, replies, startBroadcast, count, all };
}

const tookMs = (results) => results.map((result) => result.tookMs);

describe('replies', () => {
  it.for([true, false])(
    'overtake a broadcast at the full rate (counted: %s)',
    async (repliesCount) => {
      const { world, telegram, replies, startBroadcast, count } = await setup({
        telegram: { repliesCount },
      });
      // A burst in the very first second of replies would find no room kept for it.
      await replies(5, 2);
      await startBroadcast(3000);
      const results = await replies(5, 100);
      expect(p99(tookMs(results))).toBeLessThan(IDLE_MS + 45);
      expect(count('news')).toBeGreaterThan(2000);
      await world.advance(60_000);
      expect([count('news'), count('reply')]).toEqual([3000, 510]);
      expect(telegram.stats().throttled).toBe(0);
    },
  );

  it('exceed the rate where Telegram allows it, and leave each lane its floor', async () => {
    const { telegram, submit, replies, startBroadcast, count } = await setup();
    await startBroadcast(2000);
    await replies(200, 2);
    await submit(
      chats(100, 9000).map((chat) => say(chat, 'code', { id: `${chat}`, priority: 'urgent' })),
    );
    const before = count('news');
    const results = await replies(200, 20);
    expect(Math.max(...tookMs(results))).toBeLessThan(IDLE_MS + 5);
    expect(count('news') - before).toBeGreaterThan(12);
    expect(count('news') - before).toBeLessThan(60);
    expect(count('code')).toBeGreaterThan(12);
    expect(telegram.stats().throttled).toBe(0);
  });

  it('keep to the rate once they have drawn a bot-wide 429', async () => {
    const { world, telegram, replies } = await setup({ telegram: { repliesCount: true } });
    await replies(60, 5);
    const { throttled } = telegram.stats();
    expect(throttled).toBeGreaterThan(0);
    await world.advance(120_000);
    const results = await replies(60, 8);
    expect(results.filter(({ status }) => status === 200)).toHaveLength(480);
    expect(telegram.stats().throttled).toBe(throttled);
  });

  it('go three at once to one user, and then one a second, over all replicas', async () => {
    const { telegram, call, all, startBroadcast } = await setup();
    await startBroadcast(20);
    const times = tookMs(await all(chats(6).map(() => call(7)))).toSorted((a, b) => a - b);
    expect(times.map((time) => Math.floor(time / 1000))).toEqual([0, 0, 0, 1, 2, 3]);
    expect(times[2]).toBeLessThan(IDLE_MS + 10);
    expect(telegram.stats().throttled).toBe(0);
  });

  it("share a chat's pacing with queued messages, and wait only so long", async () => {
    const { world, telegram, submit, call, all, count } = await setup();
    await submit(chats(10).map((index) => say(-5, 'queued', { id: `${index}` })));
    const results = await all(chats(30).map(() => call(-5)));
    await world.advance(120_000);
    const deferred = results.filter(({ kind }) => kind === 'deferred');
    expect(deferred.length).toBeGreaterThan(9);
    expect([count('queued'), count('reply')]).toEqual([10, 30 - deferred.length]);
    expect(Math.max(...tookMs(results))).toBeLessThan(15_000 + IDLE_MS);
    expect(telegram.stats().throttled).toBe(0);
  });

  it('respect a wait that a dispatcher was told of, which no callback answer does', async () => {
    const { telegram, call, all, startBroadcast } = await setup();
    telegram.addFault({ effect: { kind: 'throttle', retryAfterSeconds: 100, scope: 'bot' } });
    await startBroadcast(100);
    const before = telegram.calls.length;
    const [reply, answer] = await all([call(7), call(7, { method: 'answerCallbackQuery' })]);
    expect(reply.retryAfterSeconds).toBeGreaterThan(90);
    expect(answer.status).toBe(200);
    expect(telegram.calls).toHaveLength(before + 1);
  });

  it('keep to a local limit while the store is down', async () => {
    const { world, telegram, call, all } = await setup({
      replicas: 1,
      telegram: { repliesCount: true },
    });
    world.store.network.down = true;
    const results = await all([...chats(5).map(() => 7), ...chats(200)].map((chat) => call(chat)));
    expect(results.map(({ status }) => status)).toEqual(Array(205).fill(200));
    expect(results[0].tookMs).toBeLessThan(IDLE_MS);
    expect(telegram.stats().throttled).toBe(0);
  });
});

describe('bulk calls', () => {
  const bulk = { priority: 'bulk', text: 'loop' };

  it('go at the rate, behind replies and queued messages', async () => {
    const { telegram, submit, call, replies, all, count } = await setup({
      telegram: { repliesCount: true },
    });
    const loop = chats(900).map((chat) => call(chat, bulk));
    await submit(chats(100, 9000).map((chat) => say(chat, 'queued', { id: `${chat}` })));
    expect(p99(tookMs(await replies(5, 20)))).toBeLessThan(IDLE_MS + 50);
    const texts = telegram.deliveries.map(({ text }) => text);
    const ahead = texts.slice(0, texts.lastIndexOf('queued')).filter((text) => text === 'loop');
    expect([count('queued'), ahead.length < 15]).toEqual([100, true]);
    expect(Math.max(...tookMs(await all(loop)))).toBeLessThan(46_000);
    expect([count('loop'), telegram.stats().throttled]).toEqual([900, 0]);
  });

  it('stop while the bot is paused, as replies do not', async () => {
    const { world, call, all } = await setup({ replicas: 1 });
    const pause = (paused) => world.call((engine) => engine.bots.setPaused('bot1', paused));
    await pause(true);
    expect(await all([call(7, bulk), call(8)])).toMatchObject([
      { kind: 'deferred' },
      { status: 200 },
    ]);
    await pause(false);
    expect(await all([call(7, bulk)])).toMatchObject([{ status: 200 }]);
  });
});
