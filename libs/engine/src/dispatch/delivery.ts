import type { Content } from '@floodgate/content';
import {
  type Call,
  type ChatId,
  chatOf,
  filesOf,
  type FileUse,
  type Params,
  weightOf,
} from '@floodgate/contracts';
import type { LiveBroadcast, LiveBroadcasts } from '../broadcasts/live-broadcast.ts';
import type { DeliveryRecord, Trace } from '../records.ts';
import type { Cell } from '../state/cell.ts';
import { type Claim, claimCell } from '../state/claim.ts';
import { type Entry, FRESH, messageEntry, nextRun, recipientEntry } from '../state/entry.ts';

/** Where a delivery is read from: its lane, or its chat's parked queue. */
export type Source = { offset: number } | { position: number };

export interface PreparedCall extends Call {
  weight: number;
  files: FileUse[] | undefined;
}

export const recipientId = (broadcastId: string, index: number): string =>
  `${broadcastId}:${index}`;

export const idOf = (record: DeliveryRecord): string =>
  record.type === 'message' ? record.id : recipientId(record.broadcast_id, record.index);

export const chatOfRecord = (record: DeliveryRecord): ChatId =>
  record.type === 'message' ? record.chat_id : chatOf(record.recipient);

export const entryCellOf = (record: DeliveryRecord): Cell<Entry> =>
  record.type === 'message'
    ? messageEntry(record.id)
    : recipientEntry(record.broadcast_id, record.index, record.correction && 'correctionPage');

/** One message, or one recipient of a broadcast, in a dispatcher's hands. */
export class Delivery {
  readonly chatId: ChatId;
  readonly ledger: Cell<Entry>;
  readonly broadcast: LiveBroadcast | undefined;
  /** The calls that edit or delete what this recipient was sent. */
  readonly correction: Call[] | undefined;
  /** The message that this one edits or deletes. */
  readonly target: Cell<Entry> | undefined;
  readonly targetClaim: Cell<Claim | undefined> | undefined;
  /** How often it has looked again at something that it waits for. */
  looks = 0;
  private prepared: { step: number; content: Content | undefined; call: PreparedCall } | undefined;

  constructor(
    readonly record: DeliveryRecord,
    readonly source: Source,
    readonly acceptedAtMs: number,
    readonly trace: Trace,
    broadcasts: LiveBroadcasts,
  ) {
    this.chatId = chatOfRecord(record);
    this.ledger = entryCellOf(record);
    if (record.type === 'recipient') {
      this.broadcast = broadcasts.get(record.broadcast_id);
      this.correction = record.correction;
    } else if (record.target_id !== undefined) {
      this.target = messageEntry(record.target_id);
      this.targetClaim = claimCell(record.target_id);
    }
  }

  get entry(): Entry {
    const stored = this.ledger.value;
    if (stored.run >= this.record.run) return stored;
    return nextRun(this.correction ? FRESH : stored, this.record.run);
  }

  get steps(): number {
    return this.correction?.length ?? this.broadcast?.steps ?? 1;
  }

  /** A call in doubt may have been charged, so what follows it goes free. */
  get isPaid(): boolean {
    const { record } = this;
    if (record.type !== 'recipient' || record.correction) return false;
    return record.index < (this.broadcast?.control.value?.paidBelow ?? 0) && !this.entry.doubt;
  }

  get isParkedCopy(): boolean {
    return 'position' in this.source;
  }

  /** A newer run, or the copy in the parked queue, has taken this record's place. */
  get isSuperseded(): boolean {
    const { run, parked } = this.entry;
    return run > this.record.run || (parked && !this.isParkedCopy);
  }

  /** Its broadcast is not in the store. Only to be trusted just after loading it. */
  get isOrphan(): boolean {
    const { record, broadcast } = this;
    return record.type === 'recipient' && broadcast?.control.value?.nonce !== record.nonce;
  }

  get expiresAtMs(): number {
    const { record, broadcast } = this;
    const atMs =
      record.type === 'message' ? record.expires_at : broadcast?.control.value?.expiresAtMs;
    return atMs === undefined || this.correction ? Infinity : atMs;
  }

  get skipsOnDoubt(): boolean {
    const { record, broadcast } = this;
    const policy = record.type === 'message' ? record.on_doubt : broadcast?.control.value?.onDoubt;
    return policy === 'skip' && !this.correction;
  }

  /** The next call to make. Throws an InputError if this recipient's template cannot be rendered. */
  call(): PreparedCall {
    const { step } = this.entry;
    const content = this.broadcast?.content;
    if (this.prepared?.step !== step || this.prepared.content !== content) {
      const { method, params } = this.render(step);
      const call = { method, params, weight: weightOf({ method, params }), files: filesOf(params) };
      this.prepared = { step, content, call };
    }
    return this.prepared.call;
  }

  private render(step: number): Call {
    const { record, target } = this;
    if (record.type === 'recipient') {
      const broadcast = this.broadcast as LiveBroadcast;
      return record.correction?.[step] ?? broadcast.render(step, record.recipient);
    }
    if (!target) return record;
    const ids = target.value.messageIds;
    const { method, params } = record;
    // Deleting an album means all of its messages.
    return /^deletemessages?$/i.test(method) && (ids.length > 1 || /s$/i.test(method))
      ? { method: 'deleteMessages', params: { ...params, message_ids: ids } }
      : { method, params: { ...params, message_id: ids[0] } };
  }
}

export function bodyOf(chatId: ChatId, params: Params): string {
  const rest = JSON.stringify(params).slice(1);
  return `{"chat_id":${JSON.stringify(chatId)}${rest === '}' ? '' : ','}${rest}`;
}
