import type { Batch, Pace, SlotRequest, Step, StepResult, Write } from '../ports/store.ts';
import { randomToken, type Runtime } from '../runtime.ts';
import type { Lifetime } from '../waiting.ts';
import type { AnyCell, Change } from './cell.ts';
import { WriteWitness } from './write-witness.ts';

/** One atomic step, over cells. */
export interface Plan {
  /** Cells that many steps depend on and this one does not write. */
  fences?: AnyCell[];
  guards: AnyCell[];
  /** Cells to bring up to date in the same instant. The step goes ahead whatever they hold. */
  reads?: AnyCell[];
  writes?: (Change | Write)[];
  slot?: SlotRequest;
  /** The pace must reach the store even without a slot, for its extra weight. */
  charges?: boolean;
}

export type WritingPlan = Required<Pick<Plan, 'guards' | 'writes'>>;

/**
 * Decides from cells what to do next, or that nothing is left to do. It is asked again after each
 * conflict and each lost reply, so it must recognise its own earlier effect.
 */
export type Planner = () => Plan | undefined;

export type Outcome = Exclude<StepResult, { kind: 'conflict' }> | { kind: 'skipped' };

interface Request {
  planner: Planner;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

export interface TransactorOptions {
  /** While this lasts, an unreachable store is waited for. Without it, steps reject. */
  patience?: Lifetime;
  /** Under steady traffic, a step may wait a moment for others to share its batch. */
  gathers?: boolean;
  pace?(roundTripMs: number): Pace;
  /** Sees each batch as it leaves. */
  onBatch?(result: Promise<unknown>): void;
  /** `writtenAtMs` is when the latest of the lost writes was acknowledged. */
  onWritesLost?(writtenAtMs: number): void;
}

/** Half of the calls in flight, so that the store works on one half while we work on the other. */
const MAX_STEPS = 128;
/** A batch costs as much as ten steps. */
const GATHER_MS = 2;
/** With so many waiting, more are not worth waiting for. */
const AMPLE_STEPS = 32;
const MAX_ROUND_TRIP_MS = 100;
const SKIPPED: Outcome = { kind: 'skipped' };

/** Runs compare-and-set steps on one space. All that is asked for meanwhile shares a round trip. */
export class Transactor {
  /** How long a batch has lately taken. */
  roundTripMs = 0;
  /** Weight that went out with no slot, or after it. The next batch with a pace counts it. */
  extraWeight = 0;
  private waiting: Request[] = [];
  private running = false;
  private flushedAtMs = 0;
  private readonly witness: WriteWitness | undefined;

  constructor(
    private readonly runtime: Runtime,
    readonly space: string,
    private readonly options: TransactorOptions = {},
  ) {
    if (!runtime.alone) this.witness = new WriteWitness(runtime.clock, randomToken(runtime));
  }

  run(planner: Planner): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ planner, resolve, reject });
      this.schedule();
    });
  }

  /** Brings cells up to date. It goes in line with the steps, so it never undoes their news. */
  refresh(...cells: AnyCell[]): Promise<Outcome> {
    return this.run(() => ({ guards: cells }));
  }

  /** For writes that are harmless when repeated. */
  write(...writes: Write[]): Promise<Outcome> {
    return this.run(() => ({ guards: [], writes }));
  }

  private schedule(): void {
    if (this.running || this.waiting.length === 0) return;
    this.running = true;
    const { clock } = this.runtime;
    const mayWait = this.options.gathers && this.waiting.length < AMPLE_STEPS;
    const restMs = mayWait ? Math.min(GATHER_MS, this.flushedAtMs + GATHER_MS - clock.nowMs()) : 0;
    if (restMs > 0) clock.after(restMs, () => void this.flush());
    else clock.soon(() => void this.flush());
  }

  private async flush(): Promise<void> {
    const { patience } = this.options;
    this.flushedAtMs = this.runtime.clock.nowMs();
    let open = this.waiting.splice(0, MAX_STEPS);
    let failure: unknown;
    const attempt = async (): Promise<void> => {
      const planned = planAll(open);
      open = planned.map(({ request }) => request);
      try {
        if (open.length > 0) this.waiting.unshift(...(await this.apply(planned)));
        open = [];
      } catch (error) {
        failure = error;
        throw error;
      }
    };
    await (patience?.persist('reach the store', attempt) ?? attempt().catch(() => undefined));
    for (const request of open) request.reject(failure);
    // The store works on the next batch while this one's callers go on.
    if (this.waiting.length >= AMPLE_STEPS) return void this.flush();
    this.running = false;
    this.schedule();
  }

  /** Returns the requests that must be planned again. */
  private async apply(planned: Planned[]): Promise<Request[]> {
    const fences: AnyCell[] = [];
    const steps = planned.map(({ plan }) => toStep(plan, fences));
    const gate = this.witness?.gate(steps.some(({ writes }) => writes.length > 0));
    const batch: Batch = {
      gate,
      fences: fences.map((cell) => cell.guard()),
      steps,
      pace: planned.some(({ plan }) => plan.slot ?? plan.charges)
        ? this.options.pace?.(this.roundTripMs)
        : undefined,
    };
    if (batch.pace) batch.pace.extraWeight = this.extraWeight;
    const { store, clock } = this.runtime;
    const sentAtMs = clock.nowMs();
    const applying = store.apply(this.space, batch);
    this.options.onBatch?.(applying);
    const result = await applying;
    const tookMs = Math.min(MAX_ROUND_TRIP_MS, Math.max(0, clock.nowMs() - sentAtMs));
    this.roundTripMs += (tookMs - this.roundTripMs) / 16;
    if (result.kind === 'gated') {
      const { witness } = this;
      if (witness?.showsLoss(result.found[0] ?? '')) {
        this.options.onWritesLost?.(witness.acknowledgedAtMs);
      }
      return planned.map(({ request }) => request);
    }
    // Only now: a batch that failed may have counted it, but twice is safer than never.
    if (batch.pace) this.extraWeight -= batch.pace.extraWeight;
    if (gate?.writes.length) this.witness?.advance();
    fences.forEach((cell, index) => cell.learn(result.fences[index] ?? ''));

    const again: Request[] = [];
    planned.forEach(({ request, plan }, index) => {
      const step = result.steps[index] as StepResult;
      if (step.kind === 'conflict') {
        plan.guards.forEach((cell, position) => cell.learn(step.found[position] ?? ''));
        if (plan.writes) again.push(request);
        else request.resolve(SKIPPED);
        return;
      }
      if (step.kind !== 'refused') {
        for (const write of plan.writes ?? []) if ('commit' in write) write.commit();
      }
      request.resolve(step);
    });
    return again;
  }
}

interface Planned {
  request: Request;
  plan: Plan;
}

function planAll(requests: Request[]): Planned[] {
  const planned: Planned[] = [];
  for (const request of requests) {
    try {
      const plan = request.planner();
      if (plan) planned.push({ request, plan });
      else request.resolve(SKIPPED);
    } catch (error) {
      request.reject(error);
    }
  }
  return planned;
}

function toStep(plan: Plan, fences: AnyCell[]): Step {
  if (plan.reads) fences.push(...plan.reads);
  return {
    fences: (plan.fences ?? []).map((cell) => {
      const index = fences.indexOf(cell);
      return index < 0 ? fences.push(cell) - 1 : index;
    }),
    guards: plan.guards.map((cell) => cell.guard()),
    writes: (plan.writes ?? []).map((write) => ('commit' in write ? write.write : write)),
    slot: plan.slot,
  };
}
