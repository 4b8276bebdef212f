import { setTimeout as sleep } from 'node:timers/promises';
import { compare, type Contender, type Scenario } from '../compare.ts';
import { BACKENDS } from '../rig.ts';
import { floodgate } from '../senders/floodgate.ts';
import { peer } from '../senders/peer.ts';
import type { SenderKind } from '../senders/sender.ts';
import { Telegram } from '../telegram.ts';

const RATE = 1000;
const WARM_UP_MS = 5000;
/** No chat gets two messages, and tracking their limits would stall the sandbox's clock readings. */
const STRICT = { model: 'strict', rate: RATE, chat_limits: false, record: false };

const atPaidRate = (sender: SenderKind, botCount: number): Contender => ({
  ...sender,
  async run(rig) {
    const forMs = rig.scaled(15_000);
    const telegram = await Telegram.start(rig, STRICT);
    const bots = Array.from({ length: botCount }, (_, index) => index + 1);
    const started = await sender.start(rig, { apiRoot: telegram.url, bots, rate: RATE });
    const count = (RATE * (forMs + 3 * WARM_UP_MS)) / 1000;
    await Promise.all(bots.map((bot) => started.broadcast(bot, { from: 7e9, count })));
    await sleep(WARM_UP_MS);
    return {
      'a second, each bot': (await telegram.rateOver(forMs)) / botCount,
      '429s': (await telegram.counters()).throttled,
    };
  },
});

export const paid: Scenario = async (options) => {
  const senders = [peer('BullMQ'), peer('BullMQ, smooth limiter'), ...BACKENDS.map(floodgate)];
  for (const bots of [1, 5]) {
    await compare(
      `A strict 1,000 a second, 60 ms round trip, ${bots === 1 ? 'one bot' : 'five bots at once'}`,
      senders.map((sender) => atPaidRate(sender, bots)),
      options,
      { 'a second, each bot': 'more' },
    );
  }
};
