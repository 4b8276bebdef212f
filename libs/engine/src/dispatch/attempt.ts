import { bookChat } from '../limiter/chat-pace.ts';
import { isLate } from '../limiter/pace.ts';
import { Attachments } from '../media/attachments.ts';
import { traceIdOf } from '../observe/spans.ts';
import type { Grant } from '../ports/store.ts';
import { setChat } from '../state/chat.ts';
import type { Plan } from '../state/transactor.ts';
import type { Answer } from '../telegram/classify.ts';
import { type AdmittedCall, planAnswer } from './answer-step.ts';
import { countPaid } from './bookkeeping.ts';
import type { ChatQueue } from './chat-queue.ts';
import { type Delivery, idOf, type PreparedCall } from './delivery.ts';
import type { Sender } from './sender.ts';
import { type CallContext, discreet } from './transitions.ts';

/** A call starts within this time of its admission, connecting included, or not at all. */
const START_WITHIN_MS = 4000;
/** So long after its slot, the window has moved on: when a call is begun, and once it has connected. */
const STALE_MS = { begun: 250, connected: 1250 };
/** Time to record the outcome, before a new owner takes the call to be in doubt. */
const SETTLE_WITHIN_MS = 1000;
const ROUTINE = new Set<Answer['kind']>(['sent', 'unreachable', 'withdrawn']);

/** One call for one delivery: admit, call, record the answer. */
export class Attempt implements AdmittedCall {
  readonly paid: boolean;
  readonly attachments: Attachments | undefined;
  call!: PreparedCall;
  revision: number | undefined;
  step = 0;
  private readonly sender: Sender;
  private plannedAtMs = 0;
  private startedAtMs = 0;
  private chatWasIdle = true;

  constructor(
    readonly queue: ChatQueue,
    readonly delivery: Delivery,
  ) {
    this.sender = queue.lane.shard.sender;
    this.paid = this.isPaid();
    const { files } = delivery.call();
    if (files) this.attachments = new Attachments(this.sender.uploads, files, delivery);
  }

  async run(): Promise<void> {
    const { sender, queue, delivery } = this;
    const { clock, settings, random } = sender.runtime;
    if (this.attachments?.awaited) return this.attachments.wait(queue.lane.shard.life);
    const admitter = sender.admitters[this.paid ? 'paid' : queue.lane.priority];
    const askedAtMs = clock.nowMs();
    const grant = await admitter.admit(this);
    if (!grant) return;
    queue.lane.admitted(delivery);
    sender.observer.admitted(delivery, askedAtMs, grant.atMs);
    // Push-back is learned in terms of the free rate, which the paid one follows.
    if (this.paid) grant.used /= sender.paid.scale;
    else sender.feedback.granted(grant);
    try {
      const token = sender.health.token;
      const earlyMs = grant.atMs - clock.nowMs();
      if (earlyMs >= 1) await new Promise<void>((resolve) => clock.after(earlyMs, resolve));
      const answer = discreet(await this.send(grant, token), delivery);
      sender.observer.called(delivery, this.call.method, this.startedAtMs, answer);
      const observed = this.observe(answer, grant, token);
      const outage = typeof observed === 'boolean' ? observed : await observed;
      const { maxAttempts } = settings;
      const context = {
        nowMs: clock.nowMs(),
        outage,
        maxAttempts,
        random: random(),
        call: this.sentCall,
      };
      const { attempts } = delivery.entry;
      await sender.store.run(() => planAnswer(this, answer, context));
      this.log(answer, attempts + 1, context);
    } finally {
      // Only now, so that a crash leaves no more calls in doubt than may be in flight.
      admitter.release();
    }
  }

  isReady(): boolean {
    const { queue, delivery } = this;
    if (!queue.lane.shard.isOwner || this.paid !== this.isPaid()) return false;
    if (queue.verdict(delivery).kind !== 'send') return false;
    return delivery.call().files === this.attachments?.files && !this.attachments?.awaited;
  }

  private get sentCall(): PreparedCall {
    return this.attachments?.withFileIds(this.call) ?? this.call;
  }

  private isPaid(): boolean {
    return this.sender.bot.allowPaid && this.delivery.isPaid;
  }

  plan(): Plan & { weight: number } {
    const { delivery, queue } = this;
    const { runtime, callsTelegram } = this.sender;
    const { chat, lane } = queue;
    const nowMs = runtime.clock.nowMs();
    this.call = delivery.call();
    this.plannedAtMs = nowMs;
    this.chatWasIdle = chat.value.clearAtMs === undefined;
    const untilMs = this.leaseEndMs(nowMs);
    const movedTo = chat.value.movedTo ?? 0;
    const { entry, broadcast } = delivery;
    this.step = entry.step;
    this.revision = broadcast?.control.value?.revision;
    const revision = entry.step > 0 ? entry.revision : (this.revision ?? 0);
    const writes: Plan['writes'] = [
      delivery.ledger.set({ ...entry, caller: lane.shard.term, untilMs, movedTo, revision }),
    ];
    if (callsTelegram) {
      const pace = bookChat(chat.value, delivery.chatId, this.call.weight, nowMs);
      writes.push(setChat(chat, { ...chat.value, ...pace }, nowMs));
    }
    if (this.paid && !entry.caller) writes.push(...countPaid(delivery, this.call.weight));
    const guards = callsTelegram ? [delivery.ledger, chat, queue.mark] : [delivery.ledger, chat];
    this.attachments?.lease({ guards, writes }, untilMs, nowMs);
    return { weight: this.call.weight, fences: queue.fencesOf(delivery), guards, writes };
  }

  private leaseEndMs(nowMs: number): number {
    const callMs = this.sender.destination.leaseMs + (this.attachments?.uploadMs ?? 0);
    return nowMs + START_WITHIN_MS + callMs + SETTLE_WITHIN_MS;
  }

  private renewLease(): void {
    const { delivery, sender, queue } = this;
    const renewal = sender.store.run(() => {
      const { entry, ledger } = delivery;
      if (entry.caller !== queue.lane.shard.term) return undefined;
      const untilMs = this.leaseEndMs(sender.runtime.clock.nowMs());
      return { guards: [ledger], writes: [ledger.set({ ...entry, untilMs })] };
    });
    renewal.catch(() => undefined);
  }

  private mayStart({ atMs }: Grant, stage: keyof typeof STALE_MS): boolean {
    const { sender } = this;
    this.startedAtMs = sender.runtime.clock.nowMs();
    if (!sender.callsTelegram || this.startedAtMs - atMs <= STALE_MS[stage]) {
      if (stage === 'connected') sender.staleSinceMs = Infinity;
    } else if (this.plannedAtMs < sender.staleSinceMs) {
      // Later ones go anyway, or a store that is always this slow would let nothing through.
      sender.staleSinceMs = Math.min(sender.staleSinceMs, this.startedAtMs);
      return false;
    }
    return this.startedAtMs <= this.plannedAtMs + START_WITHIN_MS && sender.heldForMs() === 0;
  }

  private send(grant: Grant, token: string): Promise<Answer> | Answer {
    const { sender, delivery, call } = this;
    if (!this.mayStart(grant, 'begun')) return { kind: 'withdrawn' };
    const params = this.paid ? { ...call.params, allow_paid_broadcast: true } : call.params;
    const { store } = this.paid ? sender.paid : sender;
    return sender.destination.call({
      delivery,
      method: call.method,
      params,
      token,
      attachments: this.attachments,
      renewLease: () => this.renewLease(),
      mayStart: () => {
        const starts = this.mayStart(grant, 'connected');
        if (starts && isLate(grant, this.startedAtMs)) store.extraWeight += call.weight;
        return starts;
      },
    });
  }

  /** Tells the limiter and the bot's health. Returns whether a failure was the whole bot's. */
  private observe(answer: Answer, grant: Grant, token: string): boolean | Promise<boolean> {
    const { health, feedback, observer } = this.sender;
    const { chatId, entry } = this.delivery;
    if (answer.kind === 'withdrawn') return false;
    if (answer.kind === 'transient') {
      return answer.outage && health.isOutage(answer.reason, entry.attempts === 0, answer.down);
    }
    if (answer.kind === 'unauthorized') {
      health.unauthorized(token, answer.reason);
      return true;
    }
    health.answered();
    const { startedAtMs, sentCall: call } = this;
    const chatWasIdle = this.chatWasIdle && !entry.reason;
    const wait = feedback.answered({ call, chatId, chatWasIdle, grant, startedAtMs }, answer);
    if (wait) observer.throttled?.(this.queue.lane.priority, wait.wholeBot);
    return !!wait?.wholeBot;
  }

  private log(answer: Answer, attempt: number, { nowMs, outage }: CallContext): void {
    const { delivery, sender } = this;
    sender.runtime.logger[outage || ROUTINE.has(answer.kind) ? 'debug' : 'warn'](
      {
        bot: sender.bot.name,
        id: idOf(delivery.record),
        trace_id: traceIdOf(delivery.trace),
        attempt,
        outcome: answer.kind,
        reason: 'reason' in answer ? answer.reason : undefined,
        duration_ms: Math.round(nowMs - this.startedAtMs),
        status: delivery.entry.status,
      },
      sender.callsTelegram ? 'called Telegram' : 'called the handler',
    );
  }
}
