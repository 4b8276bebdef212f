import {
  type Call,
  type FileUse,
  isStoredMedia,
  mapFiles,
  type Params,
} from '@floodgate/contracts';
import type { Delivery } from '../dispatch/delivery.ts';
import type { FilePart } from '../ports/transport.ts';
import { mediaSize, openMedia } from '../state/media.ts';
import type { WritingPlan } from '../state/transactor.ts';
import type { Answer } from '../telegram/classify.ts';
import type { Lifetime } from '../waiting.ts';
import { fileIdIn } from './file-ids.ts';
import type { UploadCell, Uploads } from './uploads.ts';

const LOOK_AGAIN_MS = 50;
/** The slowest upload that is waited for. */
const BYTES_PER_MS = 250;
/** What is behind a URL can change, so something accepted this much later fetches it again. */
const URL_FRESH_MS = 600_000;
const URL_KEPT_MS = 86_400_000;
const STORED_KEPT_MS = 90 * 86_400_000;
const STALE_ID = /file identifier|file_reference|type of file mismatch/i;

export const FILE_GONE = 'its stored file is gone; upload it again';

interface Slot {
  use: FileUse;
  cell: UploadCell | undefined;
  /** What the admitted call does with it: sends this id, or carries the file for everyone. */
  fileId?: string | undefined;
  holding?: boolean;
}

/**
 * The files of one attempt. The admission that carries a file also takes a lease on it, and other
 * calls wait for its file_id. A call that fails frees the lease for the next recipient.
 */
export class Attachments {
  private readonly slots: Slot[];
  private readonly holder: string;
  private readonly acceptedAtMs: number;

  constructor(
    private readonly uploads: Uploads,
    readonly files: FileUse[],
    { broadcast, acceptedAtMs }: Delivery,
  ) {
    this.slots = files.map((use) => ({ use, cell: uploads.cellOf(use, broadcast) }));
    this.holder = uploads.newHolder();
    this.acceptedAtMs = broadcast?.control.value?.createdAtMs ?? acceptedAtMs;
  }

  /** A file that another call is carrying. */
  get awaited(): UploadCell | undefined {
    return this.slots.find(({ cell }) => cell && this.uploads.isHeld(cell, this.holder))?.cell;
  }

  /** The time that the call needs beyond an ordinary one's. */
  get uploadMs(): number {
    const unsent = this.slots.filter((slot) => !this.known(slot)?.fileId);
    const stored = unsent.filter(({ use }) => isStoredMedia(use.source));
    return Math.ceil(
      stored.reduce((sum, { use }) => sum + mediaSize(use.source), 0) / BYTES_PER_MS,
    );
  }

  async wait(life: Lifetime): Promise<void> {
    await life.sleep(LOOK_AGAIN_MS);
    const { awaited } = this;
    if (awaited) await this.uploads.refresh(awaited);
  }

  /** Adds the leases to the admission. */
  lease(step: WritingPlan, untilMs: number, nowMs: number): void {
    for (const slot of this.slots) {
      const known = this.known(slot);
      slot.fileId = known?.fileId;
      slot.holding = !!slot.cell && !known;
      if (!slot.cell || known) continue;
      step.guards.push(slot.cell);
      step.writes.push(slot.cell.set({ holder: this.holder, untilMs }, untilMs - nowMs));
    }
  }

  /** The call as Telegram sees it: a URL whose file_id is known is not fetched. */
  withFileIds<T extends Call>(call: T): T {
    let position = 0;
    const params = mapFiles(call.params, ({ source }) => this.slots[position++]?.fileId ?? source);
    return { ...call, params };
  }

  /** Makes the call, with a file_id or a part in place of each file. */
  async carry(
    given: Params,
    send: (params: Params, files: FilePart[], uploadMs: number) => Promise<Answer>,
  ): Promise<Answer> {
    const stored: string[] = [];
    let position = 0;
    const params = mapFiles(given, ({ source, type, item }) => {
      const { fileId } = this.slots[position++] as Slot;
      if (fileId || !isStoredMedia(source)) return fileId ?? source;
      // A thumbnail goes with the upload, and is part of the file_id from then on.
      const isSent = ({ use, fileId: id }: Slot) => use.item === item && !!id;
      if (type === 'thumbnail' && this.slots.some(isSent)) return undefined;
      return `attach://file${stored.push(source)}`;
    });
    const { store } = this.uploads.runtime;
    const opened = stored.map((id, index) => openMedia(store, id, `file${index + 1}`));
    const files = await Promise.all(opened).catch(() => undefined);
    if (!files) return { kind: 'withdrawn' };
    if (!files.every((file) => !!file)) return { kind: 'refused', reason: FILE_GONE, doubt: false };
    const answer = await send(params, files, this.uploadMs);
    // A remembered file_id that Telegram no longer knows is no fault of the message.
    if (answer.kind !== 'refused' || !this.isStale(answer)) return answer;
    return { ...answer, kind: 'transient', outage: false };
  }

  /** Adds to the step that records the answer what came of the files. */
  settle(step: WritingPlan, answer: Answer, nowMs: number): void {
    for (const { use, cell, holding, fileId } of this.slots) {
      if (!cell) continue;
      const value = cell.value;
      if (holding && answer.kind === 'sent') {
        const ttlMs = isStoredMedia(use.source) ? STORED_KEPT_MS : URL_KEPT_MS;
        step.writes.push(cell.set({ atMs: nowMs, fileId: fileIdIn(answer.result, use) }, ttlMs));
      } else if (
        value &&
        ('holder' in value
          ? value.holder === this.holder
          : value.fileId === fileId && this.isStale(answer))
      ) {
        step.guards.push(cell);
        step.writes.push(cell.set(undefined));
      }
    }
  }

  private isStale(answer: Answer): boolean {
    const usedIds = this.slots.some(({ fileId }) => fileId);
    return usedIds && 'reason' in answer && STALE_ID.test(answer.reason);
  }

  private known({ use, cell }: Slot): { fileId?: string | undefined } | undefined {
    const value = cell?.value;
    if (!value || 'holder' in value) return undefined;
    const isFresh = isStoredMedia(use.source) || value.atMs + URL_FRESH_MS > this.acceptedAtMs;
    return isFresh ? value : undefined;
  }
}
