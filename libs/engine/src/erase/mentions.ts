import { type ChatId, ERASED_CHAT, type Recipient } from '@floodgate/contracts';
import { valuesUnder } from '../pages.ts';
import type { Runtime } from '../runtime.ts';

/** Finds the chat's id in a text, as a whole number or name. In JSON it may follow `\n` or `\t`. */
export const mentionOf = (chat: ChatId): RegExp =>
  typeof chat === 'number'
    ? new RegExp(`(?:(?<![\\w.-])|(?<=\\\\[nrt]))${chat}(?!\\w)`)
    : new RegExp(`${chat}(?!\\w)`, 'i');

/** A row keeps its place, and the bot that it belongs to, so that counts still add up. */
export const blankRow = (recipient: Recipient): Recipient =>
  typeof recipient === 'object' && recipient.bot !== undefined
    ? { chat_id: ERASED_CHAT, bot: recipient.bot }
    : ERASED_CHAT;

/** The values under a prefix of keys that mention the chat. */
export async function* mentioning(
  runtime: Pick<Runtime, 'store' | 'clock'>,
  space: string,
  prefix: string,
  chat: ChatId,
  atOnce?: number,
): AsyncGenerator<{ key: string; raw: string }> {
  const mention = mentionOf(chat);
  for await (const values of valuesUnder(runtime, space, prefix, atOnce)) {
    yield* values.filter(({ raw }) => mention.test(raw));
  }
}
