import { type Call, ERASED_REASON, mediaUrlOf, type Status } from '@floodgate/contracts';
import { WAIT_MARGIN_MS } from '../limiter/pace.ts';
import type { Entry } from '../state/entry.ts';
import type { Answer } from '../telegram/classify.ts';
import type { Delivery } from './delivery.ts';

const FIRST_BACKOFF_MS = 1000;
const MAX_BACKOFF_MS = 3_600_000;

export interface CallContext {
  nowMs: number;
  /** The failure was the whole bot's, so it costs this message nothing. */
  outage: boolean;
  maxAttempts: number;
  random: number;
  /** As it was sent. */
  call: Call;
}

export const ended = (entry: Entry, status: Status, reason: string): Entry => ({
  ...entry,
  status,
  reason,
  parked: false,
  caller: '',
  untilMs: 0,
});

/** A call may have arrived. Either it is never repeated, or the receipt will say so. */
export const doubted = (entry: Entry, reason: string, skip: boolean): Entry =>
  skip
    ? ended(entry, 'unknown', `${reason}, so it may or may not have arrived`)
    : { ...entry, doubt: true, reason, caller: '', untilMs: 0 };

const backoffMs = (attempts: number, random: number): number =>
  Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (attempts - 1) * (1 + random / 2));

function retried(entry: Entry, reason: string, atLeastMs: number, context: CallContext): Entry {
  const attempts = entry.attempts + 1;
  if (attempts >= context.maxAttempts) {
    return ended({ ...entry, attempts }, 'failed', `${reason} (after ${attempts} attempts)`);
  }
  const waitMs = Math.max(atLeastMs, backoffMs(attempts, context.random));
  return { ...entry, attempts, reason, untilMs: context.nowMs + waitMs };
}

/** Telegram's errors quote the content that they are about. */
export function discreet(answer: Answer, { record }: Delivery): Answer {
  if (record.type !== 'message' || !record.sensitive || !('reason' in answer)) return answer;
  return { ...answer, reason: answer.reason.replace(/".*|(?<=URL )'.*/s, '…') };
}

/** The ledger entry after Telegram's answer. */
export function afterAnswer(delivery: Delivery, answer: Answer, context: CallContext): Entry {
  const next = answered(delivery, answer, context);
  if (delivery.entry.reason !== ERASED_REASON) return next;
  // Erased during the call: nothing more is sent, and no dead letter keeps their row.
  const isOver = next.status !== 'pending' && next.status !== 'failed';
  return ended({ ...next, movedTo: 0 }, isOver ? next.status : 'cancelled', ERASED_REASON);
}

function answered(delivery: Delivery, answer: Answer, context: CallContext): Entry {
  const before = delivery.entry;
  const doubt = before.doubt || ('doubt' in answer && answer.doubt);
  const entry = { ...before, doubt, caller: '', untilMs: 0 };
  const counted = { ...entry, attempts: entry.attempts + 1 };

  switch (answer.kind) {
    case 'sent': {
      const messageIds = [...entry.messageIds, ...answer.messageIds];
      // An edit that changed nothing is answered without its message, which may be edited again.
      if (messageIds.length === 0 && delivery.target && /^edit/i.test(delivery.call().method)) {
        messageIds.push(...delivery.target.value.messageIds.slice(0, 1));
      }
      if (entry.step + 1 < delivery.steps) {
        return { ...entry, messageIds, reason: '', step: entry.step + 1 };
      }
      return ended({ ...counted, messageIds, step: 0 }, 'sent', '');
    }
    case 'unreachable':
      return ended(counted, 'unreachable', answer.reason);
    case 'refused':
      return ended(counted, 'failed', answer.reason);
    case 'migrated':
      return { ...entry, movedTo: answer.movedTo };
    case 'unauthorized':
    case 'withdrawn':
      return entry;
    case 'throttled':
    case 'transient':
      break;
  }
  if (answer.doubt && delivery.skipsOnDoubt) {
    return doubted({ ...counted, doubt: before.doubt }, answer.reason, true);
  }
  if (answer.kind === 'transient') {
    return context.outage ? entry : retried(entry, answer.reason, 0, context);
  }
  const waitMs = answer.retryAfterMs + WAIT_MARGIN_MS;
  // Some media URLs draw a 429 every time. Were that mere waiting, it would never end.
  if (!context.outage && entry.reason && mediaUrlOf(context.call.params)) {
    return retried(entry, answer.reason, waitMs, context);
  }
  return { ...entry, reason: answer.reason, untilMs: context.nowMs + waitMs };
}
