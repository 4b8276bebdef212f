import { type Call, type ChatId, isPrivateChat, mediaUrlOf } from '@floodgate/contracts';
import type { Grant } from '../ports/store.ts';
import type { Runtime } from '../runtime.ts';
import type { BotControl } from '../state/bot-control.ts';
import type { Cell } from '../state/cell.ts';
import type { Transactor } from '../state/transactor.ts';
import type { Answer } from '../telegram/classify.ts';
import { currentRate, learn } from './learned-rate.ts';
import { MediaSuspects } from './media-suspects.ts';
import { WAIT_MARGIN_MS } from './pace.ts';
import { judgeScope, type Witness } from './throttle-scope.ts';

/** Telegram's server sits out short waits, a second or more each, and then answers 200. */
const HIDDEN_WAIT_MS = 900;
const MAX_GLANCE_MS = 250;
const SAYS_NOTHING = new Set<Answer['kind']>(['transient', 'unauthorized', 'withdrawn']);

/** A call that was made, as the limiter needs to know it. */
export interface MadeCall {
  call: Call;
  chatId: ChatId | undefined;
  /** It is a first try, and nothing else had gone to its chat just before. */
  chatWasIdle: boolean;
  grant: Grant;
  startedAtMs: number;
}

/** A group that we have just written to may be in slow mode, and so proves nothing. */
function weightAsWitness({ chatId, chatWasIdle }: MadeCall): number {
  if (chatId === undefined) return 0.5;
  return (isPrivateChat(chatId) ? 0.5 : 0) + (chatWasIdle ? 0.5 : 0);
}

/** Turns Telegram's answers into the bot's shared holds and learned rate. */
export class Feedback {
  private passedAtMs = 0;
  private usualLatencyMs: number | undefined;
  private slowAtMs = -Infinity;
  private readonly media = new MediaSuspects();
  private latestTotal = 0;
  /** A hold takes effect here before the store has it. */
  private holdUntilMs = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly store: Transactor,
    private readonly control: Cell<BotControl>,
    private readonly ceiling: number,
  ) {}

  rate(): number {
    return currentRate(this.control.value.learned, this.ceiling, this.runtime.clock.nowMs());
  }

  /** Only the waits that Telegram caused. */
  heldForMs(): number {
    const untilMs = Math.max(this.control.value.holdUntilMs ?? 0, this.holdUntilMs);
    return Math.max(0, untilMs - this.runtime.clock.nowMs());
  }

  granted({ total }: Grant): void {
    this.latestTotal = total;
  }

  /** For a 429: when its wait ends, and whether it holds the whole bot. */
  answered(made: MadeCall, answer: Answer): { untilMs: number; wholeBot: boolean } | undefined {
    if (answer.kind === 'throttled') {
      const untilMs = this.runtime.clock.nowMs() + answer.retryAfterMs + WAIT_MARGIN_MS;
      this.throttled(made, untilMs, answer.reason);
      return { untilMs, wholeBot: this.holdUntilMs >= untilMs };
    }
    if (!SAYS_NOTHING.has(answer.kind)) this.passed(made);
    return undefined;
  }

  private passed({ call, chatWasIdle, grant, startedAtMs }: MadeCall): void {
    this.passedAtMs = Math.max(this.passedAtMs, startedAtMs);
    if (!/^(send|copy)message$/i.test(call.method)) {
      const url = mediaUrlOf(call.params);
      return url ? this.media.passed(url, startedAtMs) : undefined;
    }
    // Media are slow by nature, and a busy chat has short waits of its own.
    if (chatWasIdle) this.timed(grant, startedAtMs);
  }

  private timed(grant: Grant, startedAtMs: number): void {
    const nowMs = this.runtime.clock.nowMs();
    const latencyMs = nowMs - startedAtMs;
    const usualMs = this.usualLatencyMs ?? latencyMs;
    const slow = latencyMs > usualMs + HIDDEN_WAIT_MS;
    // It follows slow answers too, gently, or a slower network would lower the rate for ever.
    this.usualLatencyMs = usualMs + (latencyMs - usualMs) * (slow ? 0.002 : 0.1);
    if (!slow) return;

    const { learned } = this.control.value;
    if (startedAtMs < (learned?.resumedAtMs ?? 0)) return;
    if (grant.used < this.rate() / 2) return;
    const isSecond = nowMs - this.slowAtMs <= 2000;
    this.slowAtMs = isSecond ? -Infinity : nowMs;
    if (!isSecond) return;
    const reason = 'Telegram is answering slowly, which is how it hides short waits';
    this.change((control) => this.pushedBack(control, nowMs + 1000, grant.used, reason));
  }

  private throttled(made: MadeCall, untilMs: number, reason: string): void {
    const { call, chatId, grant, startedAtMs } = made;
    const weight = weightAsWitness(made);
    if (weight === 0) return;
    const url = mediaUrlOf(call.params);
    const who = (url && this.media.suspect(url, startedAtMs)) ?? String(chatId);
    const witness: Witness = { who, weight, startedAtMs, untilMs, used: grant.used };
    const nowMs = this.runtime.clock.nowMs();
    const decide = (control: BotControl): BotControl => {
      const known = control.witnesses ?? [];
      const { witnesses, bot } = judgeScope(known, witness, this.passedAtMs);
      if (bot) return { ...this.pushedBack(control, bot.untilMs, bot.used, reason), witnesses };
      const isRepeat = known.some((other) => other.who === who && other.untilMs > startedAtMs);
      if (weight < 1 || witnesses.length > 1 || isRepeat) return { ...control, witnesses };
      // The calls in flight will tell. Starting more meanwhile would count as ignoring the 429.
      const glanceMs = Math.min(MAX_GLANCE_MS, 1.5 * (nowMs - startedAtMs));
      return { ...hold(control, nowMs + glanceMs, reason), witnesses };
    };
    this.holdUntilMs = Math.max(this.holdUntilMs, decide(this.control.value).holdUntilMs ?? 0);
    this.change(decide);
  }

  private pushedBack(
    control: BotControl,
    holdUntilMs: number,
    used: number,
    reason: string,
  ): BotControl {
    const nowMs = this.runtime.clock.nowMs();
    const pushBack = { nowMs, holdUntilMs, used, total: this.latestTotal };
    const learned = learn(control.learned, this.ceiling, pushBack);
    return { ...hold(control, holdUntilMs, reason), learned };
  }

  private change(decide: (control: BotControl) => BotControl): void {
    const { control, store, runtime } = this;
    store
      .run(() => ({ guards: [control], writes: [control.set(decide(control.value))] }))
      .catch(() => runtime.logger.warn({}, 'stopped before a wait could be recorded'));
  }
}

const hold = (control: BotControl, untilMs: number, holdReason: string): BotControl =>
  untilMs > (control.holdUntilMs ?? 0)
    ? { ...control, holdUntilMs: Math.ceil(untilMs), holdReason }
    : control;
