import type { Priority } from '@floodgate/contracts';
import { LiveBroadcasts } from '../broadcasts/live-broadcast.ts';
import { Admitter, type Budget } from '../limiter/admitter.ts';
import { Feedback } from '../limiter/feedback.ts';
import { paceAt } from '../limiter/pace.ts';
import { PaidBudget } from '../limiter/paid-budget.ts';
import { withRoomForReplies } from '../limiter/replies.ts';
import { Uploads } from '../media/uploads.ts';
import { HandlerObserver } from '../observe/handler-observer.ts';
import type { SenderObserver } from '../observe/sender-observer.ts';
import { TelegramObserver } from '../observe/telegram-observer.ts';
import type { BotSettings, Runtime } from '../runtime.ts';
import { botControlCell, botCounterCell, markLost } from '../state/bot-control.ts';
import { Transactor } from '../state/transactor.ts';
import type { Topics } from '../topics.ts';
import { Activity, Lifetime } from '../waiting.ts';
import { type Destination, telegramOf } from './destination.ts';
import { Health } from './health.ts';

/** Below this, calls are too far apart to share a batch. */
const BUSY_RATE = 250;

/** What this process needs to call one destination of one bot. It outlives rebalances. */
export class Sender implements Budget {
  readonly control = botControlCell();
  readonly parkedCount = botCounterCell('parked');
  /** Calls and receipts under way, those of former terms included. */
  readonly activity = new Activity();
  /** Only then do limits, broadcasts and receipts apply. */
  readonly callsTelegram: boolean;
  readonly life: Lifetime;
  readonly observer: SenderObserver;
  readonly store: Transactor;
  readonly health: Health;
  readonly feedback: Feedback;
  readonly broadcasts: LiveBroadcasts;
  readonly uploads: Uploads;
  readonly paid: PaidBudget;
  readonly admitters: Record<Priority | 'paid', Admitter>;
  readonly lanes: Record<Priority, string>;
  /** When a call was withdrawn because its slot had long passed, unless one was on time since. */
  staleSinceMs = Infinity;
  /** Tells the planner, when it runs in this process, that the bulk lane has room. */
  onRecipientDone: (() => void) | undefined;
  private reportingLoss = false;

  constructor(
    readonly runtime: Runtime,
    readonly topics: Topics,
    readonly bot: BotSettings,
    readonly destination: Destination = telegramOf(runtime, bot),
  ) {
    this.callsTelegram = destination.name === 'Telegram';
    this.observer = new (this.callsTelegram ? TelegramObserver : HandlerObserver)(
      runtime.observer,
      bot,
    );
    this.life = new Lifetime(runtime);
    this.lanes = topics.lanes(destination.space);
    this.store = new Transactor(runtime, destination.space, {
      patience: this.life,
      gathers: !this.callsTelegram || bot.rate >= BUSY_RATE,
      onWritesLost: (writtenAtMs) => this.reportLoss(writtenAtMs),
      pace: (roundTripMs) =>
        withRoomForReplies(
          paceAt(this.rate(), roundTripMs),
          this.control.value,
          runtime.clock.nowMs(),
        ),
    });
    this.health = new Health(runtime, bot, this.store, destination);
    this.feedback = new Feedback(runtime, this.store, this.control, bot.rate);
    this.uploads = new Uploads(runtime, this.store);
    this.broadcasts = new LiveBroadcasts(this.store);
    this.paid = new PaidBudget(this);
    this.admitters = {
      urgent: new Admitter(runtime, this, 'urgent'),
      normal: new Admitter(runtime, this, 'normal'),
      bulk: new Admitter(runtime, this, 'bulk'),
      paid: new Admitter(runtime, this.paid, 'bulk'),
    };
  }

  get maxCallsInFlight(): number {
    return this.destination.maxCallsInFlight;
  }

  rate(): number {
    return this.callsTelegram ? this.feedback.rate() * this.health.shareOfRate() : Infinity;
  }

  /** The store cannot be trusted until an operator has decided what to do. */
  get lost(): boolean {
    return this.reportingLoss || !!this.control.value.lostAtMs;
  }

  heldForMs(): number {
    const isStopped = this.control.value.paused || this.lost || this.health.trouble;
    return isStopped ? Infinity : this.feedback.heldForMs();
  }

  refresh(): Promise<unknown> {
    return this.store.refresh(this.control, this.parkedCount, ...this.broadcasts.controls());
  }

  reportLoss(writtenAtMs: number): void {
    if (!this.callsTelegram) {
      // Telegram repeats updates too, so there is nothing for an operator to decide.
      const problem = 'the store has lost writes: updates may be repeated, and parked ones lost';
      return this.runtime.logger.error({ bot: this.bot.name }, problem);
    }
    if (this.reportingLoss) return;
    this.reportingLoss = true;
    markLost(this.runtime, this.store, writtenAtMs)
      .then(() => this.store.refresh(this.control))
      .then(
        () => (this.reportingLoss = false),
        () => undefined,
      );
  }

  stop(): void {
    this.life.end();
    this.health.stop();
    for (const admitter of Object.values(this.admitters)) admitter.stop();
  }
}
