import { UnavailableError } from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import type { LogRecord } from '../ports/log.ts';
import { appendByKey, type Trace } from '../records.ts';
import { type BotSettings, updatesSpace } from '../runtime.ts';
import { type Plan, Transactor } from '../state/transactor.ts';
import { SeenIds } from './seen.ts';
import { updateEncoder } from './update-record.ts';

const LOOK_AGAIN_MS = 5;
/** Claims are renewed, and appends confirmed, within this time. */
const NEXT_STEP_MS = 20;
const MAX_PENDING = 20_000;

type Done = (error?: unknown) => void;

interface Arrival {
  id: number;
  record: LogRecord;
  done: Done;
  /** `theirs` while another replica is appending it. */
  state: 'new' | 'theirs' | 'appending' | 'stored';
  /** Its part in the step that was last planned. */
  wish: 'claim' | 'confirm' | 'look';
}

const WISHES = { new: 'claim', theirs: 'look', appending: 'claim', stored: 'confirm' } as const;

/**
 * Stores one bot's updates, each once: claim the id, append, confirm. An id counts as seen only
 * after its append, so a crash can double an update but never drop it. One step claims all that
 * has arrived and confirms all that has been appended since the last.
 */
export class UpdateIntake {
  private readonly pending = new Map<number, Arrival>();
  private planned: Arrival[] = [];
  private readonly store: Transactor;
  private readonly seen: SeenIds;
  private readonly encode: ReturnType<typeof updateEncoder>;
  private working = false;
  private hasNews = false;
  private timer: { atMs: number; cancel(): void } | undefined;

  constructor(
    private readonly directory: Directory,
    private readonly bot: BotSettings,
  ) {
    this.store = new Transactor(directory.runtime, updatesSpace(bot), { gathers: true });
    this.seen = new SeenIds(directory.runtime, this.store.space);
    this.encode = updateEncoder(bot);
  }

  /** `done` gets no error once the update is durable. Throws if it cannot be taken at all. */
  accept(text: string, told: Done, trace?: Trace): void {
    const { id, record } = this.encode(text, this.directory.runtime.clock.nowMs());
    const done = this.directory.runtime.observer.receiving(this.bot, id, record, trace, told);
    const twin = this.pending.get(id);
    if (twin?.state === 'stored') return done();
    if (twin) {
      const first = twin.done;
      twin.done = (error) => [first, done].forEach((tell) => tell(error));
      return;
    }
    if (this.pending.size >= MAX_PENDING) throw new UnavailableError('Too many updates wait');
    const { alone } = this.directory.runtime;
    const arrival: Arrival = { id, record, done, state: alone ? 'appending' : 'new', wish: 'look' };
    this.pending.set(id, arrival);
    if (alone) void this.appendUnclaimed(arrival);
    else this.wake();
  }

  /** With no other process, `pending` is claim enough, and the answer waits for one commit only. */
  private async appendUnclaimed(arrival: Arrival): Promise<void> {
    const { runtime, topics } = this.directory;
    try {
      if (!(await this.seen.isStored(arrival.id))) {
        await runtime.log.append({ topic: topics.updates, partition: 0 }, [arrival.record]);
      }
    } catch (error) {
      return this.appended([arrival], error);
    }
    this.appended([arrival]);
  }

  private wakeAfter(delayMs: number): void {
    const { clock } = this.directory.runtime;
    const atMs = clock.nowMs() + delayMs;
    if (this.timer && this.timer.atMs <= atMs) return;
    this.timer?.cancel();
    const cancel = clock.after(delayMs, () => {
      this.timer = undefined;
      this.wake();
    });
    this.timer = { atMs, cancel };
  }

  private wake(): void {
    this.hasNews = true;
    if (!this.working) void this.work();
  }

  private async work(): Promise<void> {
    this.working = true;
    while (this.hasNews) {
      try {
        await this.store.run(() => this.plan());
        this.proceed();
      } catch (error) {
        for (const arrival of this.pending.values()) {
          if (arrival.state === 'new' || arrival.state === 'theirs') arrival.done(error);
          if (arrival.state !== 'appending') this.pending.delete(arrival.id);
        }
        if (this.pending.size > 0) this.wakeAfter(NEXT_STEP_MS);
      }
    }
    this.working = false;
  }

  private plan(): Plan | undefined {
    this.hasNews = false;
    this.planned = [...this.pending.values()];
    for (const arrival of this.planned) arrival.wish = WISHES[arrival.state];
    return this.seen.plan(this.planned);
  }

  private proceed(): void {
    const { runtime, topics } = this.directory;
    const fresh: Arrival[] = [];
    let nextStepInMs = Infinity;
    this.seen.applied();
    for (const arrival of this.planned.splice(0)) {
      const { id, wish, state } = arrival;
      if (wish === 'confirm') this.pending.delete(id);
      if (state === 'appending' && !runtime.alone)
        nextStepInMs = Math.min(nextStepInMs, NEXT_STEP_MS);
      if (state === 'appending' || state === 'stored') continue;
      const standing = this.seen.standing(id);
      if (standing === 'stored') {
        this.pending.delete(id);
        arrival.done();
      } else if (standing === 'free' && wish === 'claim') {
        arrival.state = 'appending';
        fresh.push(arrival);
      } else {
        // A 200 now would lose the update if the replica that is appending it died.
        arrival.state = standing === 'free' ? 'new' : 'theirs';
        nextStepInMs = LOOK_AGAIN_MS;
      }
    }
    if (fresh.length > 0) {
      nextStepInMs = Math.min(nextStepInMs, NEXT_STEP_MS);
      const records = fresh.map(({ record }) => record);
      appendByKey(runtime.log, topics.updates, records).then(
        () => this.appended(fresh),
        (error: unknown) => this.appended(fresh, error),
      );
    }
    if (nextStepInMs < Infinity) this.wakeAfter(nextStepInMs);
  }

  private appended(arrivals: Arrival[], error?: unknown): void {
    for (const arrival of arrivals) {
      if (error) this.pending.delete(arrival.id);
      else arrival.state = 'stored';
      arrival.done(error);
    }
    // Under load the confirmation travels with the next claims.
    this.wakeAfter(NEXT_STEP_MS);
  }
}
