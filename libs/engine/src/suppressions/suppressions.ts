import {
  type ChatId,
  chatOf,
  InputError,
  parseChatId,
  type Recipient,
  type Suppression,
  SUPPRESSION_REASONS,
  type SuppressionChange,
  type SuppressionFilter,
  type SuppressionPage,
  type SuppressionReason,
  suppressionSchema,
  validate,
} from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import { textIn } from '../state/audience.ts';
import { isOptOut, type Mark, markCell, markCodec, setMark, standing } from '../state/mark.ts';
import { describeMark, exportSuppressions, listSuppressions } from './listing.ts';

const AT_ONCE = 1000;

const slices = <T>(list: T[]): T[][] =>
  Array.from({ length: Math.ceil(list.length / AT_ONCE) }, (_, index) =>
    list.slice(index * AT_ONCE, (index + 1) * AT_ONCE),
  );

/** The chats that a bot's bulk traffic leaves out. A change holds from the very next admission. */
export class Suppressions {
  constructor(private readonly directory: Directory) {}

  /** Telegram has said that the chat is back. An opt-out stays. */
  async unblocked(botId: string, chat: ChatId): Promise<void> {
    const cell = markCell(chat);
    await this.directory
      .store(botId)
      .run(() => (isOptOut(cell) ? undefined : { guards: [cell], writes: [cell.set(undefined)] }));
  }

  /** Carries out a request or a command. */
  async change(input: unknown): Promise<SuppressionChange> {
    const { action, bot, chat_id, chat_ids } = validate(suppressionSchema, input);
    if ((chat_id === undefined) === (chat_ids === undefined)) {
      const problem = chat_ids ? 'cannot stand beside chat_ids' : 'is missing';
      throw new InputError('chat_id', problem, 'Give either chat_id or a list of chat_ids');
    }
    const chats = chat_ids?.map((chat, index) => parseChatId(chat, `chat_ids[${index}]`)) ?? [
      parseChatId(chat_id, 'chat_id'),
    ];
    return action === 'remove'
      ? { added: 0, removed: await this.remove(bot, chats) }
      : { added: await this.import(bot, chats), removed: 0 };
  }

  /**
   * Unsubscribes them, and returns how many suppressions are new. Rows of an export keep their
   * bot and reason, or a block that should lapse would become an opt-out from every bot.
   */
  async import(botName: string | undefined, rows: Recipient[]): Promise<number> {
    const names = this.directory.bots(undefined).map(({ name }) => name);
    const reasonOf = (row: Recipient) =>
      SUPPRESSION_REASONS.find((reason) => reason === textIn(row, 'reason')) ?? 'unsubscribed';
    let added = 0;
    for (const { id, name } of this.directory.bots(botName)) {
      const own = rows.filter(
        (row) => textIn(row, 'bot') === name || !names.includes(textIn(row, 'bot')),
      );
      for (const reason of SUPPRESSION_REASONS) {
        const chats = new Set(own.filter((row) => reasonOf(row) === reason).map(chatOf));
        for (const some of slices([...chats])) added += await this.add(id, some, reason);
      }
    }
    return added;
  }

  async of(chat: ChatId, botName?: string): Promise<Suppression[]> {
    const found = await Promise.all(
      this.directory.bots(botName).map(async (bot) => {
        const [mark] = await this.marksOf(bot.id, [chat]);
        return mark ? [describeMark(bot, chat, mark)] : [];
      }),
    );
    return found.flat();
  }

  async marksOf(botId: string, chats: ChatId[]): Promise<(Mark | undefined)[]> {
    const { runtime } = this.directory;
    const addresses = chats.map(markCell).map(({ key, field }) => [key, field] as const);
    const values = await runtime.store.read(botId, addresses);
    return values.map((raw) => standing(markCodec.decode(raw), runtime.clock.nowMs()));
  }

  list(filter: SuppressionFilter, limit: number, cursor?: string): Promise<SuppressionPage> {
    return listSuppressions(this.directory, filter, limit, cursor);
  }

  export(filter: SuppressionFilter, format: 'csv' | 'ndjson'): AsyncGenerator<string> {
    return exportSuppressions(this.directory, filter, format);
  }

  /** An opt-out stands over whatever is there, so it needs no guard. */
  private async add(botId: string, chats: ChatId[], reason: SuppressionReason): Promise<number> {
    const mark = { reason, atMs: this.directory.runtime.clock.nowMs() };
    const isLearned = reason !== 'unsubscribed';
    const marks = await this.marksOf(botId, chats);
    const fresh = chats
      .filter((_, index) => (isLearned ? !marks[index] : marks[index]?.reason !== reason))
      .map((chat) => ({ chat, cell: markCell(chat) }));
    await this.directory.store(botId).run(() => ({
      guards: isLearned ? fresh.map(({ cell }) => cell) : [],
      writes: fresh.flatMap(({ chat, cell }) => (isOptOut(cell) ? [] : setMark(cell, chat, mark))),
    }));
    return fresh.length;
  }

  private async remove(botName: string | undefined, chats: ChatId[]): Promise<number> {
    let removed = 0;
    for (const { id } of this.directory.bots(botName)) {
      for (const some of slices([...new Set(chats)])) {
        removed += (await this.marksOf(id, some)).filter(Boolean).length;
        const writes = some.map((chat) => markCell(chat).set(undefined));
        await this.directory.store(id).run(() => ({ guards: [], writes }));
      }
    }
    return removed;
  }
}
