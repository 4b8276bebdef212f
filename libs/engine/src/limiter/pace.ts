import type { Priority } from '@floodgate/contracts';
import type { Grant, Pace } from '../ports/store.ts';

/** The window is this much longer than Telegram's second, for jitter on the way there. */
const MARGIN_MS = 24;
export const SPAN_MS = 1000 + MARGIN_MS;
export const CATCH_UP_MS = 15;
/** Added to each wait that Telegram orders. */
export const WAIT_MARGIN_MS = 100;

/** The window does not cover a call that starts this long after its slot. */
export const isLate = ({ atMs }: Grant, nowMs: number): boolean => nowMs - atMs > MARGIN_MS / 2;

/**
 * How far ahead each priority may book. A busy higher one keeps the near future booked beyond the
 * reach of those below, which makes priority strict across replicas with no word between them.
 */
const HORIZON_MS: Record<Priority, number> = { urgent: 36, normal: 20, bulk: 8 };

/** A slow store needs its slots asked for that much earlier. */
export const horizonMs = (priority: Priority, roundTripMs: number): number =>
  HORIZON_MS[priority] + Math.round(roundTripMs);

export const paceAt = (rate: number, roundTripMs = 0): Pace => ({
  limit: Math.ceil(rate),
  spanMs: SPAN_MS,
  intervalMs: SPAN_MS / rate,
  catchUpMs: CATCH_UP_MS,
  floorEvery: 19,
  floorHorizonMs: horizonMs('urgent', roundTripMs) + 12,
  nearMs: horizonMs('bulk', roundTripMs),
  extraWeight: 0,
});
