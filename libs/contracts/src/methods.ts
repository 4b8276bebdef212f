import type { z } from 'zod';
import type { callSchema } from './broadcast-status.ts';
import { InputError } from './input-error.ts';
import { unpacked } from './unpacked.ts';

export type Params = Record<string, unknown>;

/** A Telegram method with its parameters, without `chat_id`. */
export type Call = z.output<typeof callSchema>;

// By shape and not by list, because Telegram adds methods almost monthly.
export const ALLOWED_METHOD =
  /^(send[a-z]+|(copy|forward|delete)messages?|edit[a-z]*(message|widget)[a-z]*|stop(poll|messagelivelocation)|setmessagereaction|(un)?pinchatmessage)$/i;

function listLength(value: unknown): number {
  const list = unpacked(value);
  return Array.isArray(list) ? list.length : 0;
}

/** How many messages a call spends of the bot's budget. */
export function weightOf({ method, params }: Call): number {
  if (/^sendmediagroup$/i.test(method)) return listLength(params.media) || 1;
  if (/^(copy|forward)messages$/i.test(method)) return listLength(params.message_ids) || 1;
  return 1;
}

const spendsStars = ({ method, params }: Call): boolean =>
  /^sendgift$/i.test(method) || /^(true|yes|1)$/i.test(String(params.allow_paid_broadcast).trim());

/** Refuses what would spend the bot's Stars unasked. */
export function checkUnpaid(call: Call, field: string): void {
  if (!spendsStars(call)) return;
  throw new InputError(
    field,
    'asks for paid sending, which this bot does not allow',
    "Remove allow_paid_broadcast, or set allow_paid in the bot's settings",
  );
}
