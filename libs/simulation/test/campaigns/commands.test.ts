import { describe, expect, it } from 'vitest';
import { chats, HOUR, MINUTE, params, setupCampaign } from './setup.ts';

const part = (index, more = {}) => ({
  type: 'audience_part',
  audience: 'list',
  index,
  parts: 3,
  recipients: chats(20, 1000 + index * 15),
  ...more,
});
const news = { type: 'broadcast', id: 'news', audience: 'list', params };
const action = (name, more = {}) => ({
  type: 'broadcast_action',
  id: 'news',
  action: name,
  ...more,
});

async function setup(options?) {
  const campaign = await setupCampaign(options);
  const { world } = campaign;
  let key = 0;
  return {
    ...campaign,
    /** Spread over the partitions. */
    async produce(...commands) {
      for (const command of commands) world.produce(String(key++), command);
      await world.advance(1000);
    },
    rejections: () =>
      world.receipts.filter((it) => it.status === 'rejected').map((it) => it.reason),
  };
}

describe('a campaign over the commands topic', () => {
  it.each([0, 1])(
    'waits for parts counted from %i, and blocks nothing meanwhile',
    async (first) => {
      const { telegram, produce, status, ended, restart, rejections } = await setup();
      await produce(news, news, part(first + 2), part(first), part(first), { chat_id: 7, params });
      expect(await status()).toMatchObject({
        state: 'scheduled',
        reason: expect.stringMatching(/waiting/),
      });
      expect(telegram.calls).toMatchObject([{ chatId: 7 }]);
      await restart('kill');
      await produce(part(first + 1), part(first + 1), part(first + 1));
      expect(await ended()).toMatchObject({ total: 50, counts: { sent: 50 } });
      await produce(part(first), news);
      expect([telegram.stats().delivered, rejections()]).toEqual([51, []]);
    },
  );

  it('can be cancelled while it waits', async () => {
    const { telegram, produce, status } = await setup();
    await produce(news);
    await produce(action('cancel'));
    await produce(part(0), part(1), part(2));
    expect(await status()).toMatchObject({ state: 'cancelled', counts: { cancelled: 50 } });
    expect(telegram.calls).toEqual([]);
  });

  it('goes to nobody under a name that two audiences were given', async () => {
    const { telegram, produce, rejections } = await setup();
    await produce(part(0), part(1), part(2));
    await produce(part(0, { recipients: [7] }));
    await produce(news);
    expect(rejections()).toEqual(Array(2).fill(expect.stringMatching(/contradict/)));
    expect(telegram.calls).toEqual([]);
  });

  it('is rejected if it proves faulty once its audience is there', async () => {
    const { produce, rejections, status } = await setup();
    await produce({ ...news, params: { text: '{{ name }}' } });
    await produce(part(0), part(1), part(2));
    expect(rejections()).toEqual([expect.stringMatching(/{{ name }}/)]);
    await expect(status()).rejects.toThrow(/no broadcast has this id/);
  });

  it('is rejected if its audience never comes', async () => {
    const { world, produce, rejections } = await setup({ replicas: 1, alone: true });
    await produce(news, part(0));
    world.replicas[0].process.kill();
    await world.advance(24 * HOUR);
    await world.run(world.startReplica().started);
    await world.advance(2 * MINUTE);
    expect(rejections()).toEqual([expect.stringMatching(/not complete after 24 hours/)]);
  });

  it.each([
    [action('pause'), /no broadcast has this id/],
    [action('stop'), /^action: /],
    [part(4), /^index: /],
    [part(0, { recipients: ['x'] }), /^recipients\[0\]: /],
  ])('rejects %j', async (command, reason) => {
    const { produce, rejections } = await setup();
    await produce(command);
    expect(rejections()).toEqual([expect.stringMatching(reason)]);
  });
});

describe('with several bots', () => {
  const bots = [{}, {}];

  it('a waiting broadcast that two bots have must be named by its bot', async () => {
    const { produce, status } = await setup({ bots });
    await produce({ ...news, bot: 'bot1' }, { ...news, bot: 'bot2' });
    await expect(status()).rejects.toThrow('Name the bot');
  });

  it('the list leaves out what waits for a bot that was removed', async () => {
    const { world, produce, restart } = await setup({ bots });
    await produce({ ...news, bot: 'bot1' }, { ...news, bot: 'bot2' });
    world.settings.bots.pop();
    await restart();
    const listed = await world.call((engine) => engine.broadcasts.list(undefined, 10));
    expect(listed).toMatchObject([{ bot: 'bot1' }]);
  });

  it("a variable that none of one bot's rows has is refused", async () => {
    const { start } = await setup({ bots });
    const recipients = [
      { chat_id: 7, bot: 'bot1', name: 'Ana' },
      { chat_id: 8, bot: 'bot2' },
    ];
    await expect(start({ recipients, params: { text: 'Hi {{ name }}' } })).rejects.toThrow(
      'does not have',
    );
  });
});

it('a dead letter outlives a replay after its broadcast has expired', async () => {
  const { world, telegram, start, ended, inMs } = await setup();
  const effect = { kind: 'error', status: 400, description: 'Bad Request: ODD' };
  telegram.addFault({ match: { chatId: 7 }, effect });
  await start({ recipients: [7, 8], params, expires_at: inMs(MINUTE) });
  await ended();
  await world.advance(2 * MINUTE);
  const summary = await world.call((engine) => engine.deadLetters.replayAll({}));
  expect(summary).toMatchObject({ replayed: 0, skipped_count: 1 });
  expect((await ended()).counts).toMatchObject({ sent: 1, failed: 1 });
});
