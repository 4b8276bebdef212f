/** Records of one partition finish in any order. What may be committed is the lowest unfinished. */
export class Offsets {
  /** Offset to append time. Records arrive in order, so the first entry is the lowest. */
  private readonly unfinished = new Map<number, number>();
  /** The offset after the last that was read. */
  next: number | undefined;

  get size(): number {
    return this.unfinished.size;
  }

  add(offset: number, timestampMs: number): void {
    this.unfinished.set(offset, timestampMs);
    this.next = offset + 1;
  }

  finish(offset: number): void {
    this.unfinished.delete(offset);
  }

  /** Undefined until a record has been read. */
  get committable(): number | undefined {
    return this.size === 0 ? this.next : this.unfinished.keys().next().value;
  }

  get oldestAtMs(): number | undefined {
    return this.unfinished.values().next().value;
  }
}
