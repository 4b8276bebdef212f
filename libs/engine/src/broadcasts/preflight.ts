import { assertParams, compileContent, type Content, variantsOf } from '@floodgate/content';
import {
  type Call,
  chatOf,
  checkUnpaid,
  ERASED_CHAT,
  InputError,
  paramsPath,
  type Recipient,
} from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import { Media } from '../media/media.ts';
import type { BotSettings } from '../runtime.ts';
import { asRow } from '../state/audience.ts';

/** A template may take its time over each, and the process does nothing else meanwhile. */
const MAX_TRIED = 50;
const MEDIA_ID = /media:[\da-f]{24}-\d+/g;

/** Throws what stops the first of the recipients, unless the message can reach one of them. */
function checkReach(recipients: Recipient[], check: (recipient: Recipient) => void): void {
  let firstError: unknown;
  for (const recipient of recipients) {
    try {
      return check(recipient);
    } catch (error) {
      firstError ??= error;
    }
  }
  if (firstError) throw firstError;
}

export function checkVariables(content: Content, messages: Call[], columns: string[]): void {
  const unknown = content.requiredVariables.find((name) => !columns.includes(name));
  if (unknown === undefined) return;
  const picks = messages.some(({ variant_by }) => variant_by === unknown);
  const holder = messages.length > 1 ? 'messages' : 'params';
  const known = `Use one of: ${['chat_id', ...columns.slice(0, 30)].join(', ')}`;
  throw new InputError(
    picks ? 'variant_by' : holder,
    `uses ${picks ? `the column ${unknown}` : `{{ ${unknown} }}`}, which the audience does not have`,
    picks ? known : `${known}; or add | default: '…'`,
  );
}

/** One recipient's calls. Throws an InputError if Telegram is sure to refuse one. */
export const renderChecked = (content: Content, messages: Call[], recipient: Recipient): Call[] =>
  messages.map(({ method }, step) => {
    const params = content.render(step, recipient);
    assertParams(method, params, paramsPath(step, messages.length));
    return { method, params };
  });

/** Refuses content that could reach nobody. `rows` is the start of the audience. */
export function checkContent(
  bot: BotSettings,
  messages: Call[],
  columns: string[],
  rows: Recipient[],
): void {
  const content = compileContent(messages);
  if (rows.length > 0) checkVariables(content, messages, columns);
  const stride = Math.ceil(rows.length / MAX_TRIED);
  const sample = rows.filter((row, index) => index % stride === 0 && chatOf(row) !== ERASED_CHAT);
  messages.forEach((message, step) => {
    const { method, variant_by: by } = message;
    const field = paramsPath(step, messages.length);
    if (!bot.allowPaid) checkUnpaid(message, field);
    // Each variant is tried on the same rows, since its own may come late in the audience.
    for (const name of ['', ...Object.keys(message.variants ?? {})]) {
      checkReach(sample, (row) => {
        const given = by ? { ...asRow(row), [by]: name } : row;
        assertParams(method, content.render(step, given), name ? `variants.${name}` : field);
      });
    }
  });
}

/** Refuses content whose stored files are missing or too large, and keeps them until it is sent. */
export async function checkMedia(
  directory: Directory,
  messages: Call[],
  sendAtMs?: number,
): Promise<void> {
  const media = new Media(directory);
  for (const [step, message] of messages.entries()) {
    const field = paramsPath(step, messages.length);
    for (const params of [message.params, ...variantsOf(message).map(([, own]) => own)]) {
      await media.use(params, field, sendAtMs);
    }
    // Those that a template chooses among.
    for (const file of new Set(JSON.stringify(message).match(MEDIA_ID))) {
      await media.use({ document: file }, field, sendAtMs);
    }
  }
}
