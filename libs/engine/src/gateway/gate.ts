import { type Call, toChatId, weightOf } from '@floodgate/contracts';
import { Admitter } from '../limiter/admitter.ts';
import type { MadeCall } from '../limiter/feedback.ts';
import { WAIT_MARGIN_MS } from '../limiter/pace.ts';
import type { TelegramResponse } from '../ports/transport.ts';
import type { Trace } from '../records.ts';
import type { BotSettings, Runtime } from '../runtime.ts';
import { type Answer, classify } from '../telegram/classify.ts';
import { Admission, type Wish } from './admission.ts';
import { Caller } from './caller.ts';
import { ChatLine, ChatLines, type GatewayPriority } from './chat-lines.ts';
import { GateBudget } from './gate-budget.ts';
import { learnOfChat } from './learn.ts';
import { ReplySlots } from './reply-slots.ts';

export interface GatewayCall<Response extends TelegramResponse> extends Call {
  priority: GatewayPriority;
  /** Aborted when the caller hangs up. */
  signal?: AbortSignal | undefined;
  trace?: Trace;
  /** Sends the request as it came. It is asked again only after a 429 that leaves no doubt. */
  send(): Promise<Response>;
}

/** Telegram did not get the call, and the caller should try again. */
export interface Deferred {
  kind: 'deferred';
  retryAfterSeconds: number;
}

const MAX_CALLERS = 10_000;
/** A loop with many calls open at once waits long for slots. Most clients give up after 60 s. */
const BULK_WAIT_MS = 50_000;
const STOPPING_WAIT_MS = 5000;

const deferred = (waitMs: number): Deferred => ({
  kind: 'deferred',
  retryAfterSeconds: Math.max(1, Math.ceil((waitMs - WAIT_MARGIN_MS) / 1000)),
});

/** Paces the calls of one bot that spend its budget, and sits out their short 429s. */
export class Gate {
  readonly budget: GateBudget;
  readonly replies: ReplySlots;
  readonly admitters: Record<GatewayPriority, Admitter>;
  private readonly chats: ChatLines;
  private readonly callers = { reply: new Set<Caller>(), bulk: new Set<Caller>() };
  private stopping = false;

  constructor(
    private readonly runtime: Runtime,
    bot: BotSettings,
  ) {
    this.budget = new GateBudget(runtime, bot, () => {
      for (const caller of this.callers.reply) caller.interrupt();
    });
    this.replies = new ReplySlots(this.budget);
    this.chats = new ChatLines(runtime.clock);
    this.admitters = {
      reply: new Admitter(runtime, this.budget, this.replies.lane),
      bulk: new Admitter(runtime, this.budget, 'bulk'),
    };
  }

  async pass<R extends TelegramResponse>(call: GatewayCall<R>): Promise<R | Deferred> {
    const { clock, settings } = this.runtime;
    const { priority, params, signal } = call;
    const callers = this.callers[priority];
    if (this.stopping || callers.size >= MAX_CALLERS) return this.turnAway(priority, 0);
    const chatId = toChatId(params.chat_id);
    const patientUntilMs = clock.nowMs() + settings.gatewayMaxWaitMs;
    const wish: Wish = {
      priority,
      weight: Math.min(100, weightOf(call)),
      line: chatId === undefined ? undefined : this.chats.open(chatId),
      caller: new Caller(clock, signal),
      patientUntilMs,
      deadlineMs: Math.max(patientUntilMs, priority === 'bulk' ? clock.nowMs() + BULK_WAIT_MS : 0),
      notBeforeMs: 0,
    };
    callers.add(wish.caller);
    try {
      return await this.attempt(call, wish);
    } finally {
      callers.delete(wish.caller);
      if (wish.line) this.chats.close(wish.line);
    }
  }

  /** For a call that spends nothing. A refusal may still tell of its chat. */
  async passAtOnce<R extends TelegramResponse>(call: GatewayCall<R>): Promise<R> {
    const response = await call.send();
    const chatId = toChatId(call.params.chat_id);
    if (chatId === undefined || response.kind !== 'answered' || response.status === 200)
      return response;
    const answer = classify(response);
    if (answer.kind === 'unreachable' || answer.kind === 'migrated') {
      await learnOfChat(this.budget, new ChatLine(chatId), call, answer);
    }
    return response;
  }

  /** Turns away those who wait. Calls in flight run to their end. */
  drain(): void {
    this.stopping = true;
    for (const caller of [...this.callers.reply, ...this.callers.bulk]) caller.dismiss();
  }

  stop(): void {
    this.budget.stop();
    for (const admitter of Object.values(this.admitters)) admitter.stop();
  }

  private async attempt<R extends TelegramResponse>(
    call: GatewayCall<R>,
    wish: Wish,
  ): Promise<R | Deferred> {
    const { clock, settings } = this.runtime;
    for (;;) {
      const admission = new Admission(this, wish);
      const grant = await admission.run();
      if (!grant) return this.turnAway(call.priority, admission.waitMs());
      const startedAtMs = clock.nowMs();
      const response = await call.send();
      const answer = classify(response);
      const first = !wish.notBeforeMs;
      const chatWasIdle = first && admission.chatWasIdle;
      this.observe(
        { call, chatId: wish.line?.chatId, chatWasIdle, grant, startedAtMs },
        wish,
        answer,
      );
      if (wish.line) await learnOfChat(this.budget, wish.line, call, answer);
      if (answer.kind !== 'throttled' || answer.doubt) return response;
      // Time in line must not cost a bulk call its patience with a short 429.
      if (first && call.priority === 'bulk') {
        wish.patientUntilMs = Math.min(wish.deadlineMs, startedAtMs + settings.gatewayMaxWaitMs);
      }
      if (wish.notBeforeMs > wish.patientUntilMs) return response;
    }
  }

  /** Tells the limiter. */
  private observe(made: MadeCall, wish: Wish, answer: Answer): void {
    const wait = this.budget.feedback.answered(made, answer);
    if (!wait) return;
    const { line, priority } = wish;
    wish.notBeforeMs = wait.untilMs;
    if (line) line.holdUntilMs = Math.max(line.holdUntilMs, wait.untilMs);
    this.runtime.observer.throttled(this.budget.bot, priority, wait.wholeBot);
    if (priority === 'reply') this.replies.throttled(wait.untilMs);
  }

  private turnAway(priority: GatewayPriority, waitMs: number): Deferred {
    const backlogMs = (this.callers[priority].size / this.budget.rate()) * 1000;
    return deferred(this.stopping ? Math.max(waitMs, STOPPING_WAIT_MS) : waitMs || backlogMs);
  }
}
