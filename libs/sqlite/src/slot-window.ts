import { type Pace, SLOT_LANES, type SlotRequest, type StepResult } from '@floodgate/engine';

/** The sliding window, in memory. The Redis store has its twin, and a test holds the two alike. */
export class SlotWindow {
  private readonly entries: { atMs: number; weight: number }[] = [];
  private used = 0;
  private total = 0;
  private nextMs = 0;
  private earliestMs = 0;
  /** By lane: the total at its last grant. */
  private readonly servedAt = Array.from({ length: SLOT_LANES }, () => 0);

  /** Counts weight that had no slot. */
  charge(weight: number, nowMs: number): void {
    if (weight > 0) this.record(Math.max(nowMs, this.entries.at(-1)?.atMs ?? 0), weight);
  }

  take([lane, weight, horizonMs]: SlotRequest, pace: Pace, nowMs: number): StepResult {
    let slotMs = Math.max(nowMs, this.nextMs, this.earliestMs);
    for (let oldest = this.entries[0]; oldest; oldest = this.entries[0]) {
      const leavesAtMs = oldest.atMs + pace.spanMs;
      if (leavesAtMs > slotMs && this.used + weight <= pace.limit) break;
      slotMs = Math.max(slotMs, leavesAtMs);
      this.used -= oldest.weight;
      this.entries.shift();
    }
    // What has been dropped from the window must not be counted on by an earlier slot.
    this.earliestMs = slotMs;

    const starved = this.total - (this.servedAt[lane] ?? 0) >= pace.floorEvery;
    const reachMs = starved ? Math.max(horizonMs, pace.floorHorizonMs) : horizonMs;
    if (slotMs > nowMs + reachMs)
      return { kind: 'refused', retryAtMs: Math.ceil(slotMs - reachMs) };

    const { used } = this;
    const atMs = Math.floor(slotMs);
    this.nextMs = Math.max(this.nextMs, slotMs - pace.catchUpMs) + weight * pace.intervalMs;
    this.record(atMs, weight);
    this.total += weight;
    this.servedAt[lane] = this.total;
    if (slotMs <= nowMs + pace.nearMs) this.servedAt.fill(this.total);
    return { kind: 'granted', atMs, used, total: this.total };
  }

  private record(atMs: number, weight: number): void {
    const latest = this.entries.at(-1);
    if (latest?.atMs === atMs) latest.weight += weight;
    else this.entries.push({ atMs, weight });
    this.used += weight;
  }
}
