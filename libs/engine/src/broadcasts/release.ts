import { chatOf, type Recipient } from '@floodgate/contracts';
import type { Shard } from '../dispatch/shard.ts';
import { SPAN_MS } from '../limiter/pace.ts';
import type { LogRecord } from '../ports/log.ts';
import type { Write } from '../ports/store.ts';
import { appendByKey, encodeRecord } from '../records.ts';
import { CHUNK } from '../state/audience.ts';
import { type Batch, batchOf, toBacklog } from '../state/backlog.ts';
import { keys, ranked } from '../state/keys.ts';
import { QuietClock } from './quiet-clock.ts';
import { Roster } from './roster.ts';
import type { Snapshot } from './snapshot.ts';

/** How many of a broadcast's recipients may be in the lane at once. */
export interface Share {
  free: number;
  paid: number;
}

/** A broadcast with a rate of its own wins back a late round, but not a standstill. */
const CATCH_UP_MS = 150;
/** However low that rate, one slow chat must not stop the rest. */
const MIN_PLACES = 4;

/** The lane is topped up in batches, not one by one. */
export const roomIn = (places: number, inLane: number): number =>
  inLane > places * (3 / 4) ? 0 : places - Math.max(0, inLane);

/** Puts one broadcast's recipients into the bulk lane. */
export class Releaser {
  private readonly roster: Roster;
  private readonly quiet: QuietClock | undefined;

  constructor(
    private readonly shard: Shard,
    { control }: Snapshot,
  ) {
    this.roster = new Roster(shard.sender.runtime.store, control.audience);
    this.quiet = control.quietHours && new QuietClock(control.quietHours);
  }

  /** Fills its share, from the backlog first. True if it has more to do at once. */
  async release(snapshot: Snapshot, share: Share): Promise<boolean> {
    const { roster, quiet, shard } = this;
    const { runtime, bot, lanes } = shard.sender;
    const { id, control, progressCell } = snapshot;
    const { nonce, total, paidBelow = 0, expiresAtMs = Infinity } = control;
    const progress = progressCell.value;
    const nowMs = Math.floor(runtime.clock.nowMs());
    const zoned = !!control.quietHours?.time_zone_column;
    if (expiresAtMs <= nowMs || (!zoned && quiet?.untilMs(nowMs))) return false;

    const intervalMs = control.rate ? (control.weight * SPAN_MS) / control.rate : 0;
    const { meteredUntilMs = 0 } = progress;
    const meteredFromMs = nowMs - meteredUntilMs > CATCH_UP_MS ? nowMs : meteredUntilMs;
    const roomFor = (places: number): number => {
      const inLane = snapshot.count('in_lane');
      if (!intervalMs) return roomIn(places, inLane);
      const due = Math.floor((nowMs - meteredFromMs) / intervalMs) + 1;
      const aSecond = Math.max(MIN_PLACES, Math.ceil(SPAN_MS / intervalMs));
      return Math.min(due, Math.min(places, aSecond) - inLane);
    };
    const [freeRoom, paidRoom] = [roomFor(share.free), paidBelow && roomFor(share.paid)];
    const limit = Math.max(freeRoom, paidRoom);
    if (limit <= 0) return false;

    const records: LogRecord[] = [];
    const left = new Map<string, Batch>();
    let asleep = 0;
    const hasRoom = (index = 0): boolean =>
      records.length < (index < paidBelow ? paidRoom : freeRoom);
    const take = (index: number, run: number, recipient: Recipient): void => {
      const dueAtMs = quiet?.untilMs(nowMs, recipient) ?? 0;
      if (!dueAtMs && hasRoom(index)) {
        const record = {
          type: 'recipient',
          broadcast_id: id,
          nonce,
          index,
          recipient,
          run,
        } as const;
        const trace = runtime.observer.spans?.recipient(bot.name, id, index, control);
        records.push(encodeRecord(chatOf(recipient), record, trace));
        return;
      }
      if (dueAtMs) asleep++;
      // By chunk, so that taking a batch up again reads one.
      const name = `${dueAtMs} ${run} ${Math.floor(index / CHUNK)}`;
      const batch = left.get(name) ?? { dueAtMs, run, indexes: [] };
      left.set(name, batch).get(name)?.indexes.push(index);
    };

    const taken: Write[] = [];
    const due = await runtime.store.range(bot.id, keys.backlog(id), {
      to: ranked(nowMs + 1),
      limit: zoned ? Math.min(limit, 32) : limit,
    });
    for (const member of due) {
      const { run, indexes } = batchOf(member);
      if (!hasRoom(indexes[0]) || asleep >= CHUNK) break;
      for (const index of indexes)
        take(index, run, roster.cached(index) ?? (await roster.load(index)));
      taken.push(['remove', keys.backlog(id), member]);
    }
    // Zones are sorted out a whole chunk at a time, which keeps the backlog to a few bytes each.
    let { cursor } = progress;
    const goesOn = (): boolean =>
      (zoned && cursor % CHUNK > 0) || (hasRoom(cursor) && asleep < CHUNK);
    for (; taken.length === due.length && cursor < total && goesOn(); cursor++) {
      take(cursor, 0, roster.cached(cursor) ?? (await roster.load(cursor)));
    }
    if (taken.length === 0 && cursor === progress.cursor) return false;

    // Append, then advance: a crash between the two releases them twice, which the ledger absorbs.
    await appendByKey(runtime.log, lanes.bulk, records);
    const advanced = {
      cursor,
      releasedAtMs: Math.max(progress.releasedAtMs + 1, nowMs),
      meteredUntilMs: intervalMs ? meteredFromMs + records.length * intervalMs : undefined,
    };
    await shard.step(() =>
      progressCell.value !== progress
        ? undefined
        : {
            fences: [shard.owner],
            guards: [progressCell],
            writes: [
              progressCell.set({ ...progress, ...advanced }),
              ['add', keys.broadcast(id), 'in_lane', records.length],
              ...taken,
              ...[...left.values()].map((batch) => toBacklog(id, batch)),
            ],
          },
    );
    return asleep > 0 && records.length < limit;
  }
}
