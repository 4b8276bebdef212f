import { UnavailableError } from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import type { LogRecord } from '../ports/log.ts';
import { appendByKey, type Trace } from '../records.ts';
import { type BotSettings, randomToken, updatesSpace } from '../runtime.ts';
import type { Cell, Change } from '../state/cell.ts';
import { keys } from '../state/keys.ts';
import type { Plan, Transactor } from '../state/transactor.ts';
import { bitOf, pageOf, SEEN_TTL_MS, seenCell, seenCodec, type SeenPage } from './seen.ts';
import { updateEncoder } from './update-record.ts';

/** Short, and renewed: Telegram's repeat of what a dead replica was storing waits this long. */
const CLAIM_MS = 200;
const LOOK_AGAIN_MS = 5;
/** Claims are renewed, and appends confirmed, within this time. */
const NEXT_STEP_MS = 20;
const MAX_PENDING = 20_000;

type Done = (error?: unknown) => void;

interface Arrival {
  id: number;
  record: LogRecord;
  done: Done;
  state: 'new' | 'appending' | 'stored';
  /** What follows once the step that was last planned has been applied. */
  next: 'append' | 'acknowledge' | 'forget' | 'wait';
}

/**
 * Stores one bot's updates, each once: claim the id, append, confirm. An id counts as seen only
 * after its append, so a crash can double an update but never drop it. One step claims all that
 * has arrived and confirms all that has been appended since the last.
 */
export class UpdateIntake {
  private readonly pending = new Map<number, Arrival>();
  private cells = new Map<number, Cell<SeenPage>>();
  private readonly store: Transactor;
  private readonly writer: string;
  private readonly encode: ReturnType<typeof updateEncoder>;
  private lastRead = { raw: '', stored: 0n };
  private working = false;
  private hasNews = false;
  private timerIsSet = false;

  constructor(
    private readonly directory: Directory,
    private readonly bot: BotSettings,
  ) {
    this.store = directory.store(updatesSpace(bot));
    this.writer = randomToken(directory.runtime);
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
    const arrival: Arrival = { id, record, done, state: alone ? 'appending' : 'new', next: 'wait' };
    this.pending.set(id, arrival);
    if (alone) void this.appendUnclaimed(arrival);
    else this.wake();
  }

  /** With no other process, `pending` is claim enough, and the answer waits for one commit only. */
  private async appendUnclaimed(arrival: Arrival): Promise<void> {
    const { runtime, topics } = this.directory;
    const key = keys.seen(pageOf(arrival.id));
    try {
      const [raw = ''] = await runtime.store.read(this.store.space, [[key, '']]);
      if (raw !== this.lastRead.raw) this.lastRead = { raw, stored: seenCodec.decode(raw).stored };
      if (!(this.lastRead.stored & bitOf(arrival.id))) {
        await runtime.log.append({ topic: topics.updates, partition: 0 }, [arrival.record]);
      }
    } catch (error) {
      return this.appended([arrival], error);
    }
    this.appended([arrival]);
  }

  private wakeAfter(delayMs: number): void {
    if (this.timerIsSet) return;
    this.timerIsSet = true;
    this.directory.runtime.clock.after(delayMs, () => {
      this.timerIsSet = false;
      this.wake();
    });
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
          if (arrival.state === 'new') arrival.done(error);
          if (arrival.state !== 'appending') this.pending.delete(arrival.id);
        }
      }
    }
    this.working = false;
  }

  private plan(): Plan | undefined {
    this.hasNews = false;
    const pages = new Map<number, Arrival[]>();
    for (const arrival of this.pending.values()) {
      const page = pageOf(arrival.id);
      if (!pages.get(page)?.push(arrival)) pages.set(page, [arrival]);
    }
    if (pages.size === 0) return undefined;
    const known = this.cells;
    this.cells = new Map();
    const writes = [...pages].flatMap(([page, arrivals]) => {
      const cell = known.get(page) ?? seenCell(page);
      this.cells.set(page, cell);
      return this.planPage(cell, arrivals);
    });
    return { guards: [...this.cells.values()], writes };
  }

  private planPage(cell: Cell<SeenPage>, arrivals: Arrival[]): Change[] {
    const { writer } = this;
    const { clock, alone } = this.directory.runtime;
    const nowMs = Math.floor(clock.nowMs());
    const claims = cell.value.claims.filter((it) => it.writer !== writer && it.untilMs > nowMs);
    const theirs = claims.reduce((all, { ids }) => all | ids, 0n);
    let { stored } = cell.value;
    let ours = 0n;
    for (const arrival of arrivals) {
      const bit = bitOf(arrival.id);
      arrival.next = 'wait';
      if (arrival.state === 'stored') {
        stored |= bit;
        arrival.next = 'forget';
      } else if (arrival.state === 'appending') ours |= bit;
      else if (stored & bit) arrival.next = 'acknowledge';
      else if (!(theirs & bit)) {
        ours |= bit;
        arrival.next = 'append';
      }
    }
    const claiming = ours !== 0n && !alone;
    if (claiming) claims.push({ writer, untilMs: nowMs + CLAIM_MS, ids: ours });
    const changed = claiming || stored !== cell.value.stored;
    return changed ? [cell.set({ stored, claims }, SEEN_TTL_MS)] : [];
  }

  private proceed(): void {
    const { runtime, topics } = this.directory;
    const fresh: Arrival[] = [];
    let waiting = false;
    let appending = false;
    for (const arrival of this.pending.values()) {
      if (arrival.next === 'append') {
        arrival.state = 'appending';
        fresh.push(arrival);
      } else if (arrival.next === 'wait') waiting ||= arrival.state === 'new';
      else {
        if (arrival.next === 'acknowledge') arrival.done();
        this.pending.delete(arrival.id);
      }
      arrival.next = 'wait';
      appending ||= arrival.state === 'appending';
    }
    // Another replica is appending it. A 200 now would lose the update if that one died.
    if (waiting) this.wakeAfter(LOOK_AGAIN_MS);
    else if (appending && !runtime.alone) this.wakeAfter(NEXT_STEP_MS);
    if (fresh.length === 0) return;
    const records = fresh.map(({ record }) => record);
    appendByKey(runtime.log, topics.updates, records).then(
      () => this.appended(fresh),
      (error: unknown) => this.appended(fresh, error),
    );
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
