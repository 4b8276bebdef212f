import type { Applicant } from '../limiter/admitter.ts';
import { bookChat, chatFreeAtMs } from '../limiter/chat-pace.ts';
import { isLate } from '../limiter/pace.ts';
import { MAX_SLOT_WAIT_MS } from '../limiter/replies.ts';
import type { Grant } from '../ports/store.ts';
import { setChat } from '../state/chat.ts';
import type { Plan } from '../state/transactor.ts';
import type { Caller } from './caller.ts';
import type { ChatLine, GatewayPriority } from './chat-lines.ts';
import type { Gate } from './gate.ts';

export interface Wish {
  priority: GatewayPriority;
  weight: number;
  /** Absent for calls without a chat, such as inline edits. */
  line: ChatLine | undefined;
  caller: Caller;
  /** Holds and the chat's pacing are sat out until then. */
  patientUntilMs: number;
  /** Its turn and its slot are waited for until then. */
  deadlineMs: number;
  /** The end of the wait that Telegram ordered for this very call. */
  notBeforeMs: number;
}

/** What callers of a paused bot are told to wait. */
const PAUSED_WAIT_MS = 60_000;

/** One call's way to its start: its turn in the chat, then holds and pacing, then a slot. */
export class Admission {
  chatWasIdle = true;
  private readonly nowMs: () => number;

  constructor(
    private readonly gate: Gate,
    private readonly wish: Wish,
  ) {
    this.nowMs = () => gate.budget.runtime.clock.nowMs();
  }

  /** Undefined if the call cannot start in time, or is no longer wanted. */
  async run(): Promise<Grant | undefined> {
    const { caller, line, priority, deadlineMs } = this.wish;
    const place = line?.enter(priority);
    try {
      let hasTurn = !place;
      while (caller.isWaiting && this.nowMs() < deadlineMs) {
        if (!hasTurn) hasTurn = !!(await caller.until(deadlineMs, place?.turn));
        else if (this.waitMs() === 0) {
          const grant = await this.takeSlot();
          if (grant === 'too late') break;
          if (grant && caller.isWaiting && this.heldForMs() === 0) return grant;
        } else if (!(await this.sitOut())) break;
      }
      return undefined;
    } finally {
      place?.leave();
    }
  }

  /** For how long holds and the chat's pacing still stand in the way. */
  waitMs(): number {
    const { line, weight } = this.wish;
    const freeAtMs = line ? chatFreeAtMs(line.cell.value, weight) : 0;
    return Math.max(this.heldForMs(), freeAtMs - this.nowMs());
  }

  private heldForMs(): number {
    if (this.isPaused()) return PAUSED_WAIT_MS;
    const { line, notBeforeMs } = this.wish;
    const chatUntilMs = Math.max(line?.holdUntilMs ?? 0, line?.cell.value.holdUntilMs ?? 0);
    const untilMs = Math.max(notBeforeMs, chatUntilMs);
    return Math.max(this.gate.budget.heldForMs(), untilMs - this.nowMs());
  }

  private isPaused(): boolean {
    const { paused, lostAtMs } = this.gate.budget.control.value;
    return this.wish.priority === 'bulk' && !!(paused || lostAtMs);
  }

  /** False if the wait is too long for that. */
  private async sitOut(): Promise<boolean> {
    const { caller, patientUntilMs, deadlineMs } = this.wish;
    if (this.isPaused()) {
      await caller.until(deadlineMs, this.gate.budget.refresh());
      return !this.isPaused();
    }
    const freeAtMs = this.nowMs() + this.waitMs();
    const held = this.heldForMs() > 0;
    if (freeAtMs > (held ? patientUntilMs : deadlineMs)) return false;
    // The chat's earlier replies may have started that much after their booking.
    await caller.until(freeAtMs + (held ? 0 : MAX_SLOT_WAIT_MS));
    return true;
  }

  private async takeSlot(): Promise<Grant | 'too late' | undefined> {
    const { caller, priority, weight, deadlineMs } = this.wish;
    const { budget, replies } = this.gate;
    const local = priority === 'reply' && budget.storeIsDown;
    const grant = local ? replies.takeLocally(weight, deadlineMs) : await this.askStore();
    if (!grant) return local ? 'too late' : undefined;
    budget.feedback.granted(grant);
    const startAtMs = priority === 'reply' && !local ? replies.startAtMs(grant) : grant.atMs;
    while (caller.isWaiting && startAtMs - this.nowMs() >= 1) await caller.until(startAtMs);
    if (priority === 'bulk' && isLate(grant, this.nowMs())) budget.store.extraWeight += weight;
    if (local && caller.isWaiting) this.plan().writes[0]?.commit();
    return grant;
  }

  private async askStore(): Promise<Grant | undefined> {
    const { caller, priority, deadlineMs } = this.wish;
    const { admitters, replies } = this.gate;
    let open = true;
    const applicant: Applicant = {
      isReady: () => open && caller.isWaiting && this.waitMs() === 0,
      plan: () => this.plan(),
    };
    if (priority === 'reply') replies.announce();
    if (priority === 'reply' && !replies.areMetered) {
      return caller.until(deadlineMs, replies.take(applicant)).finally(() => (open = false));
    }
    const admitter = admitters[priority];
    const admitted = admitter.admit(applicant).then((grant) => {
      // The callers' own connections bound the calls in flight.
      if (grant) admitter.release();
      open = false;
      return grant;
    });
    const grant = await caller.until(deadlineMs, admitted);
    if (open) {
      open = false;
      admitter.prune();
    }
    return grant;
  }

  private plan() {
    const { line, weight, priority } = this.wish;
    if (!line) return { weight, guards: [], writes: [] } satisfies Plan & { weight: number };
    const { cell, mark, chatId } = line;
    const nowMs = this.nowMs();
    this.chatWasIdle = (cell.value.clearAtMs ?? 0) <= nowMs;
    // A reply starts as soon as it is booked. Slack would hold back the last one of a burst.
    const pace = bookChat(cell.value, chatId, weight, nowMs, priority === 'reply' ? 0 : undefined);
    return {
      weight,
      guards: [cell, mark],
      writes: [setChat(cell, { ...cell.value, ...pace }, nowMs)],
    };
  }
}
