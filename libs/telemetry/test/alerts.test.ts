import { describe, expect, it } from 'vitest';
import { chats, MINUTE, say } from '../../simulation/test/setup.ts';
import { tokenOf } from '../../simulation/src/index.ts';
import { SERVICE_CHAT, setupWatched } from './setup.ts';

const many = (count, params?) => chats(count).map((it) => say(it, `m${it}`, params && { params }));
const raised = (pattern) => expect.stringMatching(new RegExp(`^🔴 ${pattern}`));
const over = (pattern) => expect.stringMatching(new RegExp(`^✅ Over: ${pattern}`));

describe('the service chat', () => {
  it('hears of a stall once, with its cause, though the watcher changes', async () => {
    const { world, telegram, submit, alerts, killWatcher } = await setupWatched({ replicas: 3 });
    telegram.addFault({ match: { bot: 1 }, forMs: 5 * MINUTE, effect: { kind: 'bad_gateway' } });
    await submit(many(100));
    await world.advance(50_000);
    expect(alerts()).toEqual([]);
    await world.advance(MINUTE);
    killWatcher();
    await world.advance(2 * MINUTE);
    const stall = raised('Bot bot1 has stopped sending. Telegram cannot be reached.*Waiting: 100$');
    expect(alerts()).toEqual([stall]);

    await world.advance(5 * MINUTE);
    expect(alerts()).toEqual([stall, over('Bot bot1 has stopped sending')]);
  });

  it('hears that no dispatcher or router runs', async () => {
    const { world, submit, alerts, stopWorkers } = await setupWatched();
    await stopWorkers();
    await submit(many(3));
    world.produce('1', say(1, 'command'));
    await world.advance(2 * MINUTE);

    expect(alerts().sort()).toEqual([
      raised('Bot bot1 has stopped sending. No dispatcher is running'),
      raised('Commands are not being routed'),
    ]);
  });

  it('hears of a parked bot from another bot, when there is none for alerts', async () => {
    const { world, telegram, submit, alerts } = await setupWatched({
      bots: [{}, {}],
      alerts: {},
      telegram: { revokedTokens: [tokenOf(1)] },
    });
    await submit(say(1, 'a', { bot: 'bot1' }));
    await world.advance(3 * MINUTE);
    telegram.configure({ revokedTokens: [] });
    await world.advance(2 * MINUTE);

    expect(alerts()).toEqual([raised('Bot bot1 is parked.*BotFather'), over('Bot bot1 is parked')]);
  });

  it('hears from another bot when the first has an unreadable token', async () => {
    let isGone = false;
    const readToken = () => {
      if (isGone) throw new Error('ENOENT');
      return tokenOf(1);
    };
    const { world, submit, alerts } = await setupWatched({
      bots: [{ readToken }, {}],
      alerts: {},
      telegram: { revokedTokens: [tokenOf(1)] },
    });
    isGone = true;
    await submit(say(1, 'a', { bot: 'bot1' }));
    await world.advance(3 * MINUTE);

    expect(alerts()).toEqual([raised('Bot bot1 is parked')]);
  });

  it('hears of a surge of 429s and of dead letters', async () => {
    const { world, telegram, submit, alerts } = await setupWatched({ replicas: 3, bots: [{}] });
    await submit(many(12, { text: '<', parse_mode: 'HTML' }));
    await world.advance(6 * MINUTE);
    const effect = { kind: 'throttle', retryAfterSeconds: 1 };
    telegram.addFault({ match: { bot: 1 }, times: 40, effect });
    await submit(chats(40, 5000).map((chat) => say(chat, `n${chat}`)));
    await world.advance(5 * MINUTE);

    expect(alerts()).toEqual([
      raised('Bot bot1 has growing dead letters. 12 in'),
      over('Bot bot1 has growing dead letters'),
      raised('Bot bot1 has a surge of 429s'),
      over('Bot bot1 has a surge of 429s'),
    ]);
  });

  it('hears of an outage of the log once, and not of each bot', async () => {
    const { world, broadcast, alerts } = await setupWatched({ replicas: 3 });
    await broadcast({ recipients: chats(300), params: { text: 'news' } });
    await world.advance(10_000);
    world.broker.network.down = true;
    await world.advance(5 * MINUTE);
    world.broker.network.down = false;
    await world.advance(3 * MINUTE);

    expect(alerts()).toEqual([raised('Kafka cannot be reached'), over('Kafka cannot be reached')]);
  });

  it('gets an alert that Telegram first refused', async () => {
    const { world, telegram, alerts } = await setupWatched();
    telegram.addFault({
      match: { chatId: SERVICE_CHAT },
      times: 3,
      effect: { kind: 'bad_gateway' },
    });
    world.store.network.down = true;
    await world.advance(3 * MINUTE);
    world.store.network.down = false;
    await world.advance(MINUTE);

    expect(alerts()).toEqual([raised('The store cannot'), over('The store cannot')]);
  });

  it('hears nothing of a long broadcast, a slow chat, a pause, quiet hours or a blip', async () => {
    const { world, submit, broadcast, alerts } = await setupWatched({ replicas: 2 });
    const quiet_hours = { from: '11:00', to: '15:00', time_zone: 'UTC' };
    await broadcast({ recipients: chats(100, 90_000), params: { text: 'later' }, quiet_hours });
    await broadcast({ recipients: chats(800), params: { text: 'news' } });
    await submit(chats(100).map((index) => say(-100, `g${index}`)));
    await world.advance(MINUTE);
    for (const { network } of [world.store, world.broker]) {
      network.down = true;
      await world.advance(20_000);
      network.down = false;
      await world.advance(MINUTE);
    }
    await world.advance(3 * MINUTE);
    await world.call((engine) => engine.bots.setPaused('bot1', true));
    await submit(many(5));
    await world.advance(5 * MINUTE);

    expect(alerts()).toEqual([]);
  });
});
