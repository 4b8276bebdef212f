import { MAX_PAID_RATE } from '@floodgate/contracts';
import type { Sender } from '../dispatch/sender.ts';
import type { BotSettings } from '../runtime.ts';
import { Transactor } from '../state/transactor.ts';
import type { Budget } from './admitter.ts';
import { paceAt } from './pace.ts';

/** Paid and free calls together stay within Telegram's ceiling. */
export const paidRateOf = ({ rate }: BotSettings): number =>
  MAX_PAID_RATE - Math.min(rate, MAX_PAID_RATE / 2);

/** Paid calls have a window of their own, and share the bot's holds and what push-back teaches. */
export class PaidBudget implements Budget {
  readonly store: Transactor;
  readonly control;
  /** How many paid calls it allows for each free one. */
  readonly scale: number;

  constructor(private readonly sender: Sender) {
    const { runtime, bot, life } = sender;
    this.control = sender.control;
    this.scale = paidRateOf(bot) / bot.rate;
    this.store = new Transactor(runtime, bot.id, {
      patience: life,
      gathers: true,
      onWritesLost: (writtenAtMs) => sender.reportLoss(writtenAtMs),
      pace: (roundTripMs) => ({ ...paceAt(this.rate(), roundTripMs), window: 'paid' }),
    });
  }

  rate(): number {
    return this.sender.rate() * this.scale;
  }

  heldForMs(): number {
    return this.sender.heldForMs();
  }

  refresh(): Promise<unknown> {
    return this.sender.refresh();
  }
}
