import { z } from 'zod';
import { InputError } from './input-error.ts';
import { LIMITS } from './limits.ts';
import { ALLOWED_METHOD, type Call } from './methods.ts';
import { checkFreeForm, joinPath } from './validate.ts';

export const PRIORITIES = ['urgent', 'normal', 'bulk'] as const;
export type Priority = (typeof PRIORITIES)[number];

const ID_RULE = `is not a usable id. Give 1 to ${LIMITS.idLength} characters, without control characters`;

export const idField = z
  .union([z.string(), z.int()], ID_RULE)
  .transform(String)
  .pipe(
    z
      .string()
      .max(LIMITS.idLength, ID_RULE)
      // "." and ".." cannot be a segment of a URL.
      .regex(/^(?!\.\.?$)[^\p{Cc}\p{Cs}]+$/u, ID_RULE),
  );

const timeField = z.iso
  .datetime({
    offset: true,
    error: 'is not an RFC 3339 time. Write it with a zone, like 2030-01-31T09:00:00Z',
  })
  .transform((text) => Date.parse(text));

export const methodField = z
  .string()
  .regex(
    ALLOWED_METHOD,
    'is not a method that delivers, edits or deletes a message. Call it on Telegram directly',
  )
  // A JSON Schema pattern cannot ignore case.
  .meta({
    pattern: undefined,
    description: 'A method that delivers, edits or deletes. Default: sendMessage.',
  });

export const paramsField = z
  .record(z.string(), z.unknown())
  .describe("Telegram's own, without `chat_id`.");

/** Producers in many languages write an unset field as null. */
export const optional = <T extends z.ZodType>(schema: T, description?: string) => {
  const field = schema.nullish().transform((value) => value ?? undefined);
  return description ? field.describe(description) : field;
};

/** What messages and broadcasts have in common. */
export const deliveryFields = {
  bot: optional(z.string().max(LIMITS.idLength), 'Needed when there are several.'),
  id: optional(idField, `The idempotency key, per bot: 1 to ${LIMITS.idLength} characters.`),
  send_at: optional(timeField),
  expires_at: optional(timeField),
  on_doubt: optional(
    z.enum(['resend', 'skip']),
    'For a call that may have arrived. Default: resend.',
  ),
};

export function checkTimes(
  { send_at, expires_at }: { send_at?: number | undefined; expires_at?: number | undefined },
  nowMs: number,
  parent: string,
): void {
  if (send_at === undefined) return;
  if (send_at > nowMs + LIMITS.scheduleAheadDays * 86_400_000) {
    throw new InputError(
      joinPath(parent, ['send_at']),
      `is more than ${LIMITS.scheduleAheadDays} days ahead`,
      'Check the year',
    );
  }
  if (expires_at !== undefined && expires_at <= send_at) {
    throw new InputError(
      joinPath(parent, ['expires_at']),
      'is not after send_at, so nothing could be sent',
      'Move it later',
    );
  }
}

/** Telegram would read a JSON null as the text "null", so such parameters are left out. */
export function parseCall(method: string | undefined, given: Call['params'], field: string): Call {
  checkFreeForm(given, field, LIMITS.contentBytes);
  const params = Object.values(given).includes(null)
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null))
    : given;
  if (params.chat_id !== undefined) {
    throw new InputError(
      `${field}.chat_id`,
      'does not belong in params',
      'Name the chat beside params',
    );
  }
  const call = { method: method ?? 'sendMessage', params };
  if (/^sendmessage$/i.test(call.method) && (params.text ?? '') === '') {
    throw new InputError(`${field}.text`, 'is missing', 'Give the text, or another method');
  }
  return call;
}
