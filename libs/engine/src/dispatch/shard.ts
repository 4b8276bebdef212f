import { PRIORITIES, type Priority } from '@floodgate/contracts';
import { Planner } from '../broadcasts/planner.ts';
import type { Directory } from '../directory.ts';
import type { Rejections } from '../intake/rejections.ts';
import type { Position, Subscription } from '../ports/log.ts';
import { randomToken } from '../runtime.ts';
import { Cell, count, text } from '../state/cell.ts';
import { keys } from '../state/keys.ts';
import type { Planner as StepPlanner } from '../state/transactor.ts';
import { tidyBot } from '../upkeep/tidy-bot.ts';
import { tidyLedger } from '../upkeep/tidy-ledger.ts';
import { Activity, Lifetime } from '../waiting.ts';
import { Lane } from './lane.ts';
import type { Sender } from './sender.ts';
import { TermMemory } from './term-memory.ts';

const SWEEP_EVERY_MS = 5000;
const TIDY_EVERY_MS = 60_000;
/** A lane that has delivered nothing for this long has been read to its end. */
const QUIET_MS = 30_000;

/** One term as the owner of one partition of a bot's lanes, and so of those chats. */
export class Shard {
  readonly term: string;
  readonly owner: Cell<string>;
  readonly life: Lifetime;
  readonly lanes: Record<Priority, Lane>;
  readonly memory: TermMemory;
  /** The owner of partition 0 also plans the bot's broadcasts. */
  planner: Planner | undefined;
  private readonly activity = new Activity();
  /** Goes into the store, then into each commit: a store that is behind the log has lost writes. */
  private readonly mark: Cell<number>;
  private readonly committed = new Map<Lane, { offset: number; oldestAtMs: number | undefined }>();
  private readonly startedAtMs: number;
  private claimed = false;

  constructor(
    readonly sender: Sender,
    readonly partition: number,
    readonly subscription: Subscription,
    readonly directory: Directory,
    readonly rejections: Rejections,
  ) {
    this.term = randomToken(sender.runtime);
    this.owner = new Cell(keys.bot, `owner:${partition}`, text);
    this.mark = new Cell(keys.bot, `mark:${partition}`, count);
    this.life = new Lifetime(sender.runtime);
    this.memory = new TermMemory(sender, partition);
    this.startedAtMs = sender.runtime.clock.nowMs();
    this.lanes = {
      urgent: new Lane(this, 'urgent'),
      normal: new Lane(this, 'normal'),
      bulk: new Lane(this, 'bulk'),
    };
  }

  get isOwner(): boolean {
    return this.claimed && !this.life.ended && this.owner.value === this.term && !this.sender.lost;
  }

  /** `committedMark` is the mark that the last commit on this partition carried. */
  async start(committedMark: number): Promise<void> {
    const { sender, life } = this;
    try {
      await sender.store.refresh(this.mark, sender.control, this.memory.reach);
      if (this.mark.value < committedMark) sender.reportLoss(committedMark);
      await this.claim();
    } catch {
      return;
    }
    life.wake();
    void life.loop('watch the partition', () => this.watch());
    void life.loop('remove what has expired', () => this.tidy());
    if (this.partition === 0 && sender.callsTelegram && !life.ended)
      this.planner = new Planner(this);
  }

  /** Runs a step as the owner, or not at all. */
  step(planner: StepPlanner): Promise<unknown> {
    return this.sender.store.run(() => (this.isOwner ? planner() : undefined));
  }

  hasParkingRoom(): boolean {
    return this.sender.parkedCount.value < this.sender.runtime.settings.maxParked;
  }

  /** While the whole bot waits, its backlog stays in the log. */
  mayPark(): boolean {
    return this.isOwner && this.hasParkingRoom() && this.sender.heldForMs() === 0;
  }

  begin(): void {
    this.activity.begin();
    this.sender.activity.begin();
  }

  finish(): void {
    this.activity.finish();
    this.sender.activity.finish();
  }

  /** A fault of ours. A new term starts again from what is stored. */
  fail(cause: string): void {
    if (this.life.ended || this.sender.life.ended) return;
    this.sender.runtime.logger.error({ bot: this.sender.bot.name, cause }, 'giving up a partition');
    this.life.end();
    this.sender.runtime.clock.after(1000, () => this.subscription.rejoin());
  }

  /** Starts nothing more, and resolves when the calls and receipts under way are done. */
  stop(): Promise<void> {
    this.life.end();
    this.planner?.stop();
    for (const admitter of Object.values(this.sender.admitters)) admitter.prune();
    return this.activity.idle();
  }

  /** Cheap, since it is asked of every idle shard twice a second. */
  get hasMoved(): boolean {
    return PRIORITIES.some((priority) => {
      const lane = this.lanes[priority];
      return lane.offsets.committable !== this.committed.get(lane)?.offset;
    });
  }

  /** The positions that have moved, and what to call once they are committed. */
  async prepareCommit(): Promise<{ positions: Position[]; done(): void }> {
    const moved = Object.values(this.lanes).flatMap((lane) => {
      const { committable: offset, oldestAtMs } = lane.offsets;
      const same = offset === undefined || offset === this.committed.get(lane)?.offset;
      return same ? [] : [{ lane, offset, oldestAtMs }];
    });
    if (moved.length > 0) await this.raiseMark();
    const metadata = String(this.mark.value);
    return {
      positions: moved.map(({ lane, offset }) => ({ ...lane.at, offset, metadata })),
      done: () => moved.forEach(({ lane, ...position }) => this.committed.set(lane, position)),
    };
  }

  private raiseMark(): Promise<unknown> {
    const { mark, sender } = this;
    if (sender.runtime.alone) return Promise.resolve();
    // It is a time, so that it can be compared with the time of a recovery.
    const next = () => Math.max(mark.value + 1, Math.floor(sender.runtime.clock.nowMs()));
    return sender.store.run(() => ({ guards: [mark], writes: [mark.set(next())] }));
  }

  private async claim(): Promise<void> {
    const { owner, life } = this;
    await this.sender.store.run(() =>
      life.ended ? undefined : { guards: [owner], writes: [owner.set(this.term)] },
    );
    this.claimed = true;
  }

  private async watch(): Promise<number> {
    const { sender, memory } = this;
    await Promise.all([sender.refresh(), sender.store.refresh(this.owner)]);
    const { lostAtMs } = sender.control.value;
    if (sender.lost) {
      // The claim may be among what was lost. This term goes on, for the sake of its memory.
      if (lostAtMs) await sender.store.run(() => memory.planVouch(lostAtMs));
      if (this.owner.value !== this.term) await this.claim();
      return 250;
    }
    if (this.owner.value !== this.term) {
      this.fail('another replica has claimed it');
      return 0;
    }
    for (const lane of Object.values(this.lanes)) {
      lane.respill();
      if (sender.parkedCount.value !== 0 || lane.isCrowded) void lane.sweep();
    }
    return SWEEP_EVERY_MS;
  }

  private async tidy(): Promise<number> {
    const { sender, life } = this;
    await life.sleep(Math.min(TIDY_EVERY_MS, sender.destination.retentionMs));
    if (!this.isOwner) return 0;
    await tidyLedger(this, this.unreplayableBeforeMs());
    if (this.partition === 0) await tidyBot(this);
    return 0;
  }

  /** No record appended to these lanes before this time can be read again. */
  private unreplayableBeforeMs(): number {
    const nowMs = this.sender.runtime.clock.nowMs();
    if (!this.subscription.isJoined()) return 0;
    const times = Object.values(this.lanes).map((lane) => {
      const { lastRead, offsets } = lane;
      const committed = this.committed.get(lane);
      const quiet = nowMs - Math.max(lastRead.atMs, this.startedAtMs) > QUIET_MS;
      if (offsets.size === 0 && committed?.offset === offsets.committable) {
        return quiet ? nowMs - QUIET_MS : lastRead.timestampMs;
      }
      return committed?.oldestAtMs ?? 0;
    });
    return Math.min(...times);
  }
}
