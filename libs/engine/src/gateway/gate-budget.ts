import type { Budget } from '../limiter/admitter.ts';
import { Feedback } from '../limiter/feedback.ts';
import { paceAt } from '../limiter/pace.ts';
import { withRoomForReplies } from '../limiter/replies.ts';
import type { BotSettings, Runtime } from '../runtime.ts';
import { botControlCell, markLost } from '../state/bot-control.ts';
import { Transactor } from '../state/transactor.ts';
import { Lifetime } from '../waiting.ts';

/** A store that takes longer is as good as down: a reply does not wait for its timeouts. */
export const STORE_PATIENCE_MS = 250;

/** The gateway's view of one bot's budget, and of whether the store that keeps it answers. */
export class GateBudget implements Budget {
  readonly control = botControlCell();
  readonly store: Transactor;
  readonly feedback: Feedback;
  storeIsDown = false;
  private readonly life: Lifetime;

  constructor(
    readonly runtime: Runtime,
    readonly bot: BotSettings,
    private readonly onStoreDown: () => void,
  ) {
    this.life = new Lifetime(runtime);
    this.store = new Transactor(runtime, bot.id, {
      patience: this.life,
      onBatch: (batch) => this.watch(batch),
      onWritesLost: (atMs) => void markLost(runtime, this.store, atMs).catch(() => undefined),
      pace: (roundTripMs) =>
        withRoomForReplies(
          paceAt(this.rate(), roundTripMs),
          this.control.value,
          runtime.clock.nowMs(),
        ),
    });
    this.feedback = new Feedback(runtime, this.store, this.control, bot.rate);
  }

  rate(): number {
    return this.feedback.rate();
  }

  /** An operator's pause stops bulk, but not replies. */
  heldForMs(): number {
    return this.feedback.heldForMs();
  }

  refresh(): Promise<unknown> {
    return this.store.refresh(this.control);
  }

  stop(): void {
    this.life.end();
  }

  private watch(batch: Promise<unknown>): void {
    const cancel = this.runtime.clock.after(STORE_PATIENCE_MS, () => this.setDown(true));
    const end = (down: boolean) => (): void => {
      cancel();
      this.setDown(down);
    };
    batch.then(end(false), end(true));
  }

  private setDown(down: boolean): void {
    if (down === this.storeIsDown || this.life.ended) return;
    this.storeIsDown = down;
    const { logger } = this.runtime;
    const fields = { bot: this.bot.name };
    if (!down) return logger.info(fields, 'the store answers again; replies share the budget');
    logger.warn(fields, 'the store does not answer; replies go under a local limit');
    // This is repeated until it succeeds, and so finds the end of the outage.
    this.refresh().catch(() => undefined);
    this.onStoreDown();
  }
}
