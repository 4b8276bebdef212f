import { PRIORITIES } from '@floodgate/contracts';
import type { Applicant, SlotLane } from '../limiter/admitter.ts';
import { SPAN_MS } from '../limiter/pace.ts';
import {
  MAX_ROOM,
  MAX_SLOT_WAIT_MS,
  MIN_ROOM,
  type ReplyPace,
  replyPace,
} from '../limiter/replies.ts';
import { SAME_DEADLINE_MS } from '../limiter/throttle-scope.ts';
import type { Grant } from '../ports/store.ts';
import type { BotControl } from '../state/bot-control.ts';
import type { GateBudget } from './gate-budget.ts';

/** Room is kept for replies until they have stopped for this long, or half of it. */
const ROOM_FOR_MS = 60_000;
const EXCESS_ENDS_AFTER_MS = 5000;
const METERED_FOR_MS = 3_600_000;

/**
 * How replies use the window. Each takes the next slot, so that the lanes yield, but does not wait
 * for it: the pace leaves room for that. With no slot in reach it goes anyway, until replies have
 * drawn a bot-wide 429. From then on they are metered, and wait their turn ahead of every lane.
 */
export class ReplySlots {
  readonly lane: SlotLane = {
    index: PRIORITIES.length,
    horizonMs: (roundTripMs) => this.pace().horizonMs + Math.round(roundTripMs),
  };
  /** The room that would have spared a reply its wait. */
  private wantedRoom = 0;
  /** Replies that found no slot in reach. */
  private excess = { weight: 0, atMs: -Infinity, retryAtMs: 0 };
  private latest = { used: 0, total: 0 };
  private throttledUntilMs = 0;
  private localNextMs = 0;
  private changing = false;

  constructor(private readonly budget: GateBudget) {}

  get areMetered(): boolean {
    return (this.budget.control.value.meteredUntilMs ?? 0) > this.nowMs() || this.drewHold();
  }

  /** Tells the other replicas what they must know of replies. It costs a write now and then. */
  announce(): void {
    const { store, control, storeIsDown } = this.budget;
    if (this.changing || storeIsDown || !this.news()) return;
    this.changing = true;
    const done = (): void => {
      this.changing = false;
      this.wantedRoom = 0;
    };
    store
      .run(() => {
        const news = this.news();
        return news && { guards: [control], writes: [control.set({ ...control.value, ...news })] };
      })
      .then(done, done);
  }

  throttled(untilMs: number): void {
    this.throttledUntilMs = untilMs;
  }

  /** Undefined if the applicant stopped being ready. */
  async take(applicant: Applicant): Promise<Grant | undefined> {
    const { budget } = this;
    let weight = 0;
    const ask = (forSlot: boolean) =>
      budget.store.run(() => {
        if (!applicant.isReady()) return undefined;
        const plan = applicant.plan();
        weight = plan.weight;
        plan.fences = [budget.control];
        plan.charges = budget.store.extraWeight > 0;
        const reachMs = this.lane.horizonMs(budget.store.roundTripMs);
        if (forSlot) plan.slot = [this.lane.index, weight, reachMs];
        return plan;
      });

    let outcome = await ask(!this.exceedRate() || this.nowMs() >= this.excess.retryAtMs);
    if (outcome.kind === 'refused') {
      this.exceed(weight, outcome.retryAtMs);
      outcome = await ask(false);
    }
    if (outcome.kind === 'granted') return (this.latest = outcome);
    return outcome.kind === 'applied' ? this.unbooked(this.nowMs()) : undefined;
  }

  /** Without the store, this process spaces its own replies at the bot's rate. */
  takeLocally(weight: number, byMs: number): Grant | undefined {
    const slotMs = Math.max(this.nowMs(), this.localNextMs);
    if (slotMs > byMs) return undefined;
    const { intervalMs, leadMs } = replyPace(this.budget.rate());
    this.localNextMs = slotMs + weight * intervalMs;
    return this.unbooked(slotMs - leadMs);
  }

  /** When a reply that has this slot in the shared window may start. */
  startAtMs({ atMs, used }: Grant): number {
    const nowMs = this.nowMs();
    if (used < this.budget.rate() / 2) return nowMs;
    const { sinceMs = nowMs } = this.budget.control.value.replies ?? {};
    // The window has room only once all of it was booked at the wider spacing.
    const hasRoom = nowMs - sinceMs > SPAN_MS;
    const safeAtMs = atMs - (hasRoom ? this.pace().leadMs : 0);
    if (this.areMetered) return safeAtMs;
    if (hasRoom && safeAtMs > nowMs) this.wantMoreRoom();
    return this.exceedRate() ? nowMs : Math.min(safeAtMs, nowMs + MAX_SLOT_WAIT_MS);
  }

  /** Only one second's worth is charged. More would push the lanes below their floor. */
  private exceed(weight: number, retryAtMs: number): void {
    const nowMs = this.nowMs();
    this.wantMoreRoom();
    if (!this.exceedRate()) this.budget.store.extraWeight += weight;
    const before = nowMs - this.excess.atMs < EXCESS_ENDS_AFTER_MS ? this.excess.weight : 0;
    this.excess = { weight: before + weight, atMs: nowMs, retryAtMs };
  }

  private wantMoreRoom(): void {
    this.wantedRoom = Math.min(MAX_ROOM, (this.budget.control.value.replies?.room ?? MIN_ROOM) + 2);
  }

  private pace(): ReplyPace {
    return replyPace(this.budget.rate(), this.budget.control.value.replies?.room);
  }

  private exceedRate(): boolean {
    const { weight, atMs } = this.excess;
    return weight >= this.budget.rate() && this.nowMs() - atMs < EXCESS_ENDS_AFTER_MS;
  }

  private unbooked(atMs: number): Grant {
    const used = Math.ceil(this.budget.rate());
    return { kind: 'granted', atMs, used, total: this.latest.total };
  }

  /** Whether a reply was refused in the very block that lowered the bot's rate. */
  private drewHold(): boolean {
    const resumedAtMs = this.budget.control.value.learned?.resumedAtMs ?? -Infinity;
    const sameBlock = Math.abs(resumedAtMs - this.throttledUntilMs) <= SAME_DEADLINE_MS;
    return sameBlock && this.nowMs() < this.throttledUntilMs + METERED_FOR_MS;
  }

  private news(): BotControl | undefined {
    const nowMs = Math.ceil(this.nowMs());
    const { replies, meteredUntilMs = 0 } = this.budget.control.value;
    const dueUntilMs = Math.ceil(this.throttledUntilMs) + METERED_FOR_MS;
    if (meteredUntilMs < dueUntilMs && this.drewHold()) return { meteredUntilMs: dueUntilMs };
    const untilMs = nowMs + ROOM_FOR_MS;
    if (!replies || replies.untilMs <= nowMs) {
      return { replies: { sinceMs: nowMs, untilMs, room: MIN_ROOM } };
    }
    // The room grows when a reply has had to wait, and shrinks with each renewal.
    const due = replies.untilMs <= nowMs + ROOM_FOR_MS / 2;
    const room = this.areMetered
      ? MIN_ROOM
      : Math.max(MIN_ROOM, this.wantedRoom, replies.room - Number(due));
    return due || room !== replies.room ? { replies: { ...replies, untilMs, room } } : undefined;
  }

  private nowMs(): number {
    return this.budget.runtime.clock.nowMs();
  }
}
