import { z } from 'zod';
import { output, time } from './output.ts';
import { deadLetterSchema } from './receipt.ts';

export const deadLetterFilterSchema = z.strictObject({
  bot: z.string().optional(),
  broadcast_id: z.string().min(1).optional(),
  reason: z.string().min(1).optional().describe('Part of the reason, in any letter case.'),
  cause: z.string().min(1).optional().describe('A `cause` from the list of causes.'),
});

export type DeadLetterFilter = z.output<typeof deadLetterFilterSchema>;

export const deadLetterPageSchema = output('DeadLetterPage', 'Some of the dead letters.', () => ({
  dead_letters: z.array(deadLetterSchema),
  next: z.string().nullable().describe('The `cursor` of the next page.'),
}));

export type DeadLetterPage = z.output<typeof deadLetterPageSchema>;

export const deadLetterCausesSchema = output(
  'DeadLetterCauses',
  'Dead letters, grouped where their reasons differ only in numbers and quotations.',
  () => ({
    total: z.int(),
    causes: z
      .array(
        z.object({
          cause: z.string(),
          status: z.enum(['failed', 'rejected']),
          reason: z.string(),
          count: z.int(),
          first_failed_at: time(),
          last_failed_at: time(),
        }),
      )
      .describe('The hundred commonest.'),
  }),
);

export type DeadLetterCauses = z.output<typeof deadLetterCausesSchema>;
export type DeadLetterCause = DeadLetterCauses['causes'][number];

export const replaySummarySchema = output('ReplaySummary', 'What came of a replay.', () => ({
  replayed: z.int(),
  skipped_count: z.int(),
  skipped: z.array(z.object({ id: z.string(), reason: z.string() })),
}));

export type ReplaySummary = z.output<typeof replaySummarySchema>;

export const botFields = () => ({
  name: z.string(),
  id: z.int(),
  state: z
    .enum(['sending', 'waiting', 'parked', 'offline', 'paused', 'needs_recovery'])
    .describe(
      "`waiting`: told to by Telegram. `parked`, `offline`: a replica's token or network fails.",
    ),
  reason: z.string().nullable(),
  waiting_until: time().nullable(),
  configured_rate: z.number(),
  current_rate: z.number(),
  parked_messages: z.int(),
  scheduled_messages: z.int(),
});

export const botStatusSchema = output('BotStatus', 'Whether a bot is sending.', botFields);

export interface BotStatus extends z.output<typeof botStatusSchema> {}

export const recoverySummarySchema = output('RecoverySummary', 'The bots that send again.', () => ({
  policy: z.enum(['resend', 'skip']),
  recovered: z.array(
    z.object({ bot: z.string(), lost_at: time(), broadcasts: z.array(z.string()) }),
  ),
}));

export type RecoverySummary = z.output<typeof recoverySummarySchema>;
