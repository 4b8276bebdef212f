import type { Pace } from '../ports/store.ts';
import type { BotControl } from '../state/bot-control.ts';
import { paceAt } from './pace.ts';

/** What every replica knows while replies pass the gateway. */
export interface ReplyFlow {
  sinceMs: number;
  untilMs: number;
  /** How much of the rate stays unused for them. At 30 a second, in slots. */
  room: number;
}

export const MIN_ROOM = 3;
export const MAX_ROOM = 7;
/** The longest that a reply waits for the window, unless replies are metered. */
export const MAX_SLOT_WAIT_MS = 40;

export interface ReplyPace {
  intervalMs: number;
  /** How long before its slot a reply may start. */
  leadMs: number;
  /** How far ahead it may book, which is beyond the reach of every priority. */
  horizonMs: number;
}

/** Slots that are further apart let replies start before theirs, and still keep within the rate. */
function widen({ spanMs, intervalMs, catchUpMs }: Pace, room: number): ReplyPace {
  // A fast bot needs a smaller share for the same head start.
  const share = room / Math.min(75, Math.max(30, spanMs / intervalMs));
  const leadMs = (spanMs * share) / (1 - share) - catchUpMs;
  const horizonMs = Math.round(leadMs + MAX_SLOT_WAIT_MS);
  return { intervalMs: intervalMs / (1 - share), leadMs, horizonMs };
}

export const replyPace = (rate: number, room = MIN_ROOM): ReplyPace => widen(paceAt(rate), room);

export function withRoomForReplies(pace: Pace, { replies }: BotControl, nowMs: number): Pace {
  if (!replies || replies.untilMs <= nowMs) return pace;
  const { intervalMs, horizonMs } = widen(pace, replies.room);
  return { ...pace, intervalMs, floorHorizonMs: pace.floorHorizonMs + horizonMs };
}
