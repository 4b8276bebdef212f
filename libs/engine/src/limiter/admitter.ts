import { PRIORITIES, type Priority } from '@floodgate/contracts';
import type { Grant } from '../ports/store.ts';
import type { Runtime } from '../runtime.ts';
import type { AnyCell } from '../state/cell.ts';
import type { Outcome, Plan, Transactor } from '../state/transactor.ts';
import { Lifetime } from '../waiting.ts';
import { CATCH_UP_MS, horizonMs, SPAN_MS } from './pace.ts';

/** A chat's request to make its next call. */
export interface Applicant {
  /** False once something other than a call is due, such as expiry. */
  isReady(): boolean;
  /** What must be written, in one step with taking the slot. */
  plan(): Plan & { weight: number };
}

/** The bot, as an admitter sees it. */
export interface Budget {
  readonly store: Transactor;
  readonly control: AnyCell;
  /** Per priority, where the setting does not apply. */
  readonly maxCallsInFlight?: number;
  /** Infinity where calls need no slot. */
  rate(): number;
  /** 0 when calls may be made. */
  heldForMs(): number;
  refresh(): Promise<unknown>;
}

/** A place in the window's order of precedence. */
export interface SlotLane {
  index: number;
  horizonMs(roundTripMs: number): number;
}

interface Ticket {
  applicant: Applicant;
  resolve(grant: Grant | undefined): void;
}

/** Brings some applicants. False when it has no more. */
type Supply = () => boolean;

const MAX_REST_MS = 500;
/** Enough for the next batch. A longer line only keeps more objects alive, and slows the collector. */
const FULL_LINE = 128;
const AT_ONCE: Grant = { kind: 'granted', atMs: 0, used: 0, total: 0 };

/** The line of chats that wait for a slot at one priority of one bot. */
export class Admitter {
  private line: Ticket[] = [];
  private readonly supplies = new Set<Supply>();
  private inFlight = 0;
  private lastSlotMs = 0;
  private pumping = false;
  private readonly life: Lifetime;
  private readonly lane: SlotLane;

  constructor(
    private readonly runtime: Runtime,
    private readonly budget: Budget,
    lane: Priority | SlotLane,
  ) {
    this.life = new Lifetime(runtime);
    this.lane =
      typeof lane === 'object'
        ? lane
        : { index: PRIORITIES.indexOf(lane), horizonMs: (tripMs) => horizonMs(lane, tripMs) };
  }

  /** Undefined if the applicant stopped being ready. A grant must be followed by `release`. */
  admit(applicant: Applicant): Promise<Grant | undefined> {
    return new Promise((resolve) => {
      this.line.push({ applicant, resolve });
      this.start();
    });
  }

  /** Supplies are drawn on in turn, whenever the line is short. */
  drawOn(supply: Supply): void {
    this.supplies.add(supply);
    this.refill();
  }

  release(): void {
    this.inFlight--;
    this.start();
  }

  /** Lets those go who no longer want a slot. */
  prune(): void {
    this.line = this.line.filter(({ applicant, resolve }) => {
      if (applicant.isReady()) return true;
      resolve(undefined);
      return false;
    });
    this.refill();
  }

  stop(): void {
    this.life.end();
  }

  private get horizonMs(): number {
    return this.lane.horizonMs(this.budget.store.roundTripMs);
  }

  private get room(): number {
    const most = this.budget.maxCallsInFlight ?? this.runtime.settings.maxCallsInFlight;
    return Math.min(this.line.length, most - this.inFlight);
  }

  private refill(): void {
    for (const supply of this.supplies) {
      // During a hold everyone joins the line, where those that expire are noticed.
      if (this.line.length >= FULL_LINE && this.budget.heldForMs() <= MAX_REST_MS) return;
      this.supplies.delete(supply);
      if (supply()) this.supplies.add(supply);
    }
  }

  private start(): void {
    if (this.pumping || this.room <= 0) return;
    this.pumping = true;
    // Waiting one turn lets the chats of one fetch, or of one settled batch, apply together.
    queueMicrotask(() => void this.pump());
  }

  private async pump(): Promise<void> {
    try {
      while (this.room > 0 && !this.life.ended) {
        const heldForMs = this.budget.heldForMs();
        if (heldForMs > 0) {
          await this.life.sleep(Math.min(heldForMs, MAX_REST_MS));
          if (heldForMs <= MAX_REST_MS) continue;
          await this.budget.refresh();
          this.prune();
        } else {
          const restMs = await this.admitSome();
          if (restMs > 0) await this.life.sleep(Math.min(restMs, MAX_REST_MS));
        }
      }
    } catch {
      // The store's patience has ended: the process is stopping.
    }
    this.pumping = false;
  }

  /** At most, and one more: its refusal says when to ask again. Each refusal wastes a step. */
  private slotsInReach(rate: number): number {
    const nowMs = this.runtime.clock.nowMs();
    const untilMs = nowMs + this.budget.store.roundTripMs + this.horizonMs;
    const freeMs = Math.max(1, untilMs - Math.max(this.lastSlotMs, nowMs - CATCH_UP_MS));
    return Math.ceil((freeMs * rate) / SPAN_MS) + 1;
  }

  /** Returns how long to rest. */
  private async admitSome(): Promise<number> {
    const { clock, random } = this.runtime;
    const rate = this.budget.rate();
    const tickets = this.line.splice(0, Math.min(this.room, this.slotsInReach(rate)));
    this.refill();
    const outcomes = await Promise.all(
      tickets.map(({ applicant }) => this.ask(applicant, rate < Infinity)),
    );

    const back: Ticket[] = [];
    let retryAtMs = 0;
    let dropped = false;
    tickets.forEach((ticket, index) => {
      const outcome = outcomes[index] as Outcome;
      if (outcome.kind === 'granted' || outcome.kind === 'applied') {
        this.inFlight++;
        if (outcome.kind === 'granted') this.lastSlotMs = outcome.atMs;
        ticket.resolve(outcome.kind === 'granted' ? outcome : AT_ONCE);
      } else if (outcome.kind === 'refused') {
        retryAtMs ||= outcome.retryAtMs;
        back.push(ticket);
      } else if (ticket.applicant.isReady()) back.push(ticket);
      else {
        dropped = true;
        ticket.resolve(undefined);
      }
    });
    this.line.unshift(...back);
    // The jitter keeps the nearest replica from winning every slot.
    return retryAtMs && !dropped ? Math.max(1, retryAtMs - clock.nowMs()) + 2 * random() : 0;
  }

  private ask(applicant: Applicant, needsSlot: boolean): Promise<Outcome> {
    const { budget } = this;
    return budget.store.run(() => {
      if (budget.heldForMs() > 0 || !applicant.isReady()) return undefined;
      const plan = applicant.plan();
      (plan.fences ??= []).push(budget.control);
      if (needsSlot) plan.slot = [this.lane.index, plan.weight, this.horizonMs];
      return plan;
    });
  }
}
