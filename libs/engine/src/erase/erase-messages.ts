import { type ChatId, ERASED_CHAT, ERASED_REASON, PRIORITIES } from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import { entryCellOf } from '../dispatch/delivery.ts';
import type { ParkedRecord } from '../dispatch/parking.ts';
import { ended } from '../dispatch/transitions.ts';
import { unschedule } from '../intake/schedule.ts';
import { outboundRecord, receiptOf } from '../receipts.ts';
import { appendByKey } from '../records.ts';
import type { BotSettings } from '../runtime.ts';
import type { Cell } from '../state/cell.ts';
import { chatCell } from '../state/chat.ts';
import { claimCell } from '../state/claim.ts';
import { type Entry, messageEntry } from '../state/entry.ts';
import { keys, ranked } from '../state/keys.ts';
import { countCorrection, tally } from '../state/tally.ts';
import type { Plan } from '../state/transactor.ts';
import { mentioning } from './mentions.ts';

const AT_ONCE = 100;

type Writes = NonNullable<Plan['writes']>;

/** Removes what one space of one bot holds of a chat's messages, and cancels the unsent. */
export class MessageEraser {
  messages = 0;
  unsent = 0;
  private readonly partition: number;

  constructor(
    private readonly directory: Directory,
    private readonly bot: BotSettings,
    private readonly space: string,
    private readonly chat: ChatId,
  ) {
    const { runtime, topics } = directory;
    this.partition = runtime.log.partitionOf(topics.lanes(space).normal, String(chat));
  }

  async run(): Promise<void> {
    const { directory, space, chat } = this;
    const prefix = keys.claim('');
    const found = new Map<string, string>();
    const erase = async (): Promise<void> => {
      await Promise.all([...found].map(([id, raw]) => this.eraseMessage(id, raw)));
      found.clear();
    };
    for await (const { key, raw } of mentioning(directory.runtime, space, prefix, chat)) {
      if (found.set(key.slice(prefix.length), raw).size >= AT_ONCE) await erase();
    }
    await erase();
    while (!(await this.eraseParked()));
  }

  /** The next run number makes the copy in the lane stale. A call in flight may still arrive. */
  private cancelled({ value }: Cell<Entry>): Entry {
    const entry = { ...value, run: value.run + 1, doubt: false };
    return ended(entry, value.caller ? 'unknown' : 'cancelled', ERASED_REASON);
  }

  private cancelMessage(id: string, entry: Cell<Entry>): Writes {
    const nowMs = this.directory.runtime.clock.nowMs();
    return [
      entry.set({ ...this.cancelled(entry), untilMs: nowMs }),
      ['insert', keys.settled(this.partition), ranked(nowMs, id)],
    ];
  }

  /** Its id stays taken, so that a producer's repeat does not send it again. */
  private async eraseMessage(id: string, rawClaim: string): Promise<void> {
    const { runtime, topics } = this.directory;
    const store = this.directory.store(this.space);
    const [claim, entry] = [claimCell(id), messageEntry(id)];
    claim.learn(rawClaim);
    if (claim.value?.chatId !== this.chat) return;
    if (claim.value.scheduled) await unschedule(store, claim.value.scheduled);
    const guards = [claim, entry];
    await store.run(() =>
      claim.value?.chatId === this.chat && entry.value.status === 'pending'
        ? { guards, writes: this.cancelMessage(id, entry) }
        : undefined,
    );
    if (entry.value.reason === ERASED_REASON) {
      const receipt = receiptOf({ id, bot: this.bot.name, chatId: ERASED_CHAT }, entry.value);
      await appendByKey(runtime.log, topics.receipts, [outboundRecord(id, receipt, undefined)]);
      this.unsent++;
    }
    // The claim goes last: should this be cut short, it is what a repeat finds the message by.
    await store.run(() => {
      if (claim.value?.chatId !== this.chat) return undefined;
      const writes = [
        entry.set({ ...entry.value, reason: ERASED_REASON, messageIds: [], movedTo: 0 }),
        claim.set({ digest: claim.value.digest, chatId: ERASED_CHAT }),
      ];
      return { guards, writes };
    });
    this.messages++;
  }

  /** Removes the chat's own value and its parked queues. False if they changed meanwhile. */
  private async eraseParked(): Promise<boolean> {
    const { space, chat } = this;
    const store = this.directory.store(space);
    const cell = chatCell(chat);
    await store.refresh(cell);
    const seen = cell.value;
    const removals: Writes = [
      ['clear', cell.key],
      ['clear', keys.membership(chat)],
    ];
    const records: ParkedRecord['record'][] = [];
    for (const priority of PRIORITIES) {
      const queue = seen.parked?.[priority];
      if (!queue) continue;
      const stored = await this.directory.runtime.store.readMap(space, keys.parked(priority, chat));
      for (const [position, raw] of Object.entries(stored)) {
        const { record, acceptedAtMs } = JSON.parse(raw) as ParkedRecord;
        records.push(record);
        removals.push([
          'remove',
          keys.parkedSince(priority),
          ranked(acceptedAtMs, `${chat}|${position}`),
        ]);
      }
      removals.push(
        ['clear', keys.parked(priority, chat)],
        ['remove', keys.due(priority, this.partition), ranked(queue.dueAtMs, chat)],
        ['add', keys.bot, 'parked', queue.head - queue.tail],
        ['add', keys.bot, `parked:${priority}`, queue.head - queue.tail],
      );
    }
    const items = records.map((record) => ({ record, entry: entryCellOf(record) }));
    const { kind } = await store.run(() => {
      if (cell.value !== seen) return undefined;
      const ends = items.flatMap(({ record, entry }): Writes => {
        if (!entry.value.parked || entry.value.run !== record.run) return [];
        if (record.type === 'message') return this.cancelMessage(record.id, entry);
        const last = { ...this.cancelled(entry), run: record.run };
        const counted = record.correction
          ? [countCorrection(record.broadcast_id, record.run, 'failed', 1)]
          : tally(record.broadcast_id, last, 1);
        return [entry.set(last), ...counted];
      });
      return { guards: [cell, ...items.map(({ entry }) => entry)], writes: [...ends, ...removals] };
    });
    return kind === 'applied';
  }
}
