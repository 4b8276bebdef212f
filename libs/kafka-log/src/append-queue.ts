import { partitionName } from '@floodgate/contracts';
import type { LogRecord, Partition } from '@floodgate/engine';
import { sizeOf } from './records.ts';
import { MAX_MESSAGE_BYTES } from './topics.ts';

/** Under a broker's default limit, so that topics made by an operator take our batches too. */
const MAX_BATCH_BYTES = 512 * 1024;
const MAX_RECORD_BYTES = MAX_MESSAGE_BYTES - 1024;

class Batch {
  readonly records: LogRecord[] = [];
  readonly queuedAtMs = performance.now();
  bytes = 0;
  /** Sent at least once, so it takes no more records. */
  sealed = false;
  resolve!: () => void;
  reject!: (error: Error) => void;
  readonly stored = new Promise<void>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

/** One partition's records on their way out. Only the first batch is ever in flight. */
export class AppendQueue implements Partition {
  readonly topic: string;
  readonly partition: number;
  /** In flight, lingering, or waiting to retry. */
  busy = false;
  #batches: Batch[] = [];

  constructor({ topic, partition }: Partition) {
    this.topic = topic;
    this.partition = partition;
  }

  get isEmpty() {
    return this.#batches.length === 0;
  }

  get waitedMs() {
    return performance.now() - (this.#batches[0]?.queuedAtMs ?? Infinity);
  }

  get stored() {
    return this.#batches.at(-1)?.stored ?? Promise.resolve();
  }

  add(records: LogRecord[]): Promise<void> {
    const sizes = records.map(sizeOf);
    const oversize = sizes.find((bytes) => bytes > MAX_RECORD_BYTES);
    if (oversize) {
      const limit = `The limit is ${MAX_RECORD_BYTES}.`;
      return Promise.reject(
        new Error(
          `A record of ${oversize} bytes is too large for ${partitionName(this)}. ${limit}`,
        ),
      );
    }
    let batch = this.#batches.at(-1);
    records.forEach((record, index) => {
      const bytes = sizes[index] ?? 0;
      if (!batch || batch.sealed || batch.bytes + bytes > MAX_BATCH_BYTES) {
        this.#batches.push((batch = new Batch()));
        // An append that spans batches awaits only its last, which fails whenever they do.
        batch.stored.catch(() => {});
      }
      batch.records.push(record);
      batch.bytes += bytes;
    });
    return this.stored;
  }

  /** The first batch, to be sent now. */
  seal(): { records: LogRecord[]; bytes: number } {
    const batch = this.#batches[0] ?? new Batch();
    batch.sealed = true;
    return batch;
  }

  confirm() {
    this.#batches.shift()?.resolve();
  }

  /** Everything behind a failed batch fails too: stored, it would overtake the caller's retry. */
  fail(error: Error) {
    for (const batch of this.#batches.splice(0)) batch.reject(error);
  }
}
