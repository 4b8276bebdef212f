import { z } from 'zod';
import { audienceQuerySchema, readingFields } from './audience.ts';
import { recipientsField } from './broadcast.ts';
import { optional } from './fields.ts';
import { LIMITS } from './limits.ts';
import { chat, output, time } from './output.ts';

/** Stored marks refer to these by position. All but the first are learned from Telegram. */
export const SUPPRESSION_REASONS = ['unsubscribed', 'blocked', 'deactivated'] as const;
export type SuppressionReason = (typeof SUPPRESSION_REASONS)[number];

export const suppressionSchema = z.strictObject({
  type: optional(z.literal('suppression')),
  action: optional(z.enum(['add', 'remove'])),
  bot: optional(z.string().max(LIMITS.idLength), 'Default: every bot.'),
  chat_id: optional(z.union([z.number(), z.string()])),
  chat_ids: optional(recipientsField),
});

export const suppressionFilterSchema = z.strictObject({
  bot: z.string().optional(),
  reason: z.enum(SUPPRESSION_REASONS).optional(),
});

export type SuppressionFilter = z.output<typeof suppressionFilterSchema>;

export const suppressionExportSchema = suppressionFilterSchema.extend({
  format: z.enum(['csv', 'ndjson']).default('csv'),
});

export const suppressionImportSchema = audienceQuerySchema.extend({ bot: z.string().optional() });

export const suppressionPageSchema = output(
  'SuppressionPage',
  'Some of the suppressed chats.',
  () => ({
    suppressions: z.array(
      z.object({
        bot: z.string(),
        chat_id: chat(),
        reason: z.enum(SUPPRESSION_REASONS),
        since: time().describe('To the minute.'),
      }),
    ),
    next: z.string().nullable().describe('The `cursor` of the next page.'),
  }),
);

export type SuppressionPage = z.output<typeof suppressionPageSchema>;
export type Suppression = SuppressionPage['suppressions'][number];

export const suppressionChangeSchema = output(
  'SuppressionChange',
  'A chat counts once for each bot.',
  () => ({
    added: z.int(),
    removed: z.int(),
  }),
);

export type SuppressionChange = z.output<typeof suppressionChangeSchema>;

export const importSummarySchema = output(
  'SuppressionImport',
  'What came of a file of opt-outs.',
  () => ({
    ...readingFields(),
    added: z.int(),
  }),
);

export type SuppressionImport = z.output<typeof importSummarySchema>;
