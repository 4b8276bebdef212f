import { z } from 'zod';
import { output, time } from './output.ts';

export const UPDATE_RECORD_VERSION = 1;

/** Telegram's are far smaller. Escaped once more, this still fits a record. */
export const UPDATE_BYTES = 1_000_000;

export const updateSchema = z.lazy(() => z.looseObject({ update_id: z.int() }));

export const updateRecordSchema = output(
  'UpdateRecord',
  'An update, and whom it concerns.',
  () => ({
    version: z.literal(UPDATE_RECORD_VERSION),
    bot: z.string(),
    bot_id: z.int(),
    update_id: z.int(),
    type: z.string().describe("The update's one other field, such as `message`."),
    chat_id: z.int().nullable(),
    user_id: z.int().nullable(),
    received_at: time(),
    update: updateSchema.describe('Byte for byte what Telegram sent. Always the last field.'),
  }),
);

export type UpdateRecord = z.output<typeof updateRecordSchema>;

export const setWebhookSchema = z.strictObject({
  url: z
    .url({
      protocol: /^https?$/,
      error: 'is not a URL. Write it like https://bots.example.com',
    })
    .describe('The public address. After a bare host or a final slash, `webhook/{bot}` is added.'),
  max_connections: z.int().min(1).max(100).optional(),
  allowed_updates: z
    .array(z.string())
    .optional()
    .describe("Unset: as before. Empty: Telegram's default."),
  drop_pending_updates: z.boolean().optional(),
});

export type SetWebhookInput = z.input<typeof setWebhookSchema>;

export const deleteWebhookSchema = z.strictObject({
  drop_pending_updates: z.stringbool().optional(),
});

export const webhookStatusSchema = output(
  'WebhookStatus',
  "How a bot's updates are coming in.",
  () => ({
    bot: z.string(),
    telegram: z
      .looseObject({
        url: z.string().describe('Empty when there is no webhook.'),
        pending_update_count: z.int(),
        max_connections: z.int().optional(),
        allowed_updates: z.array(z.string()).optional(),
        last_error_date: z.int().optional(),
        last_error_message: z.string().optional(),
      })
      .describe("Telegram's own `WebhookInfo`."),
    handler: z
      .object({
        state: z.enum(['forwarding', 'offline']),
        reason: z.string().nullable(),
        parked_updates: z.int(),
      })
      .nullable()
      .describe('How forwarding is going. Null for a bot without a handler.'),
  }),
);

export interface WebhookStatus extends z.output<typeof webhookStatusSchema> {}
export type WebhookInfo = WebhookStatus['telegram'];
