import { type ChatId, InputError, messageOf, parseJson, toChatId } from '@floodgate/contracts';
import { SerialConsumer } from '../consume/serial-consumer.ts';
import type { Directory } from '../directory.ts';
import type { Rejections } from '../intake/rejections.ts';
import type { LogRecord, StoredRecord } from '../ports/log.ts';
import { appendByKey, encodeRecord, type MessageRecord, traceOf } from '../records.ts';
import { type BotSettings, updatesSpace } from '../runtime.ts';
import { learnFromUpdates, mayTeach } from './learn.ts';
import type { Spinners } from './spinners.ts';
import { decodeUpdate, type Envelope } from './update-record.ts';

const BATCH = 1000;
/** In a wave, a fetch after every append would cost as much as the intake. */
const GATHER_MS = 20;

/** Queries are in order per user, as Telegram keeps them, or one busy post would hold them all. */
function carrierOf(envelope: Envelope, key: string, update: string): MessageRecord {
  const isQuery = envelope.type.endsWith('_query');
  const chat =
    toChatId(isQuery ? envelope.user_id : null) ?? toChatId(envelope.chat_id ?? envelope.user_id);
  return {
    type: 'message',
    id: `update:${envelope.update_id}`,
    // Polls belong to no chat, so each is a chat of its own.
    chat_id: chat ?? (`@poll${key.replace(/\D/g, '').slice(0, 24)}` satisfies ChatId),
    priority: isQuery ? 'urgent' : 'normal',
    method: envelope.type,
    params: {},
    run: 0,
    update,
  };
}

/**
 * Reads the updates topic: learns from it, and copies each update to the lanes of its bot's handler.
 * Lanes are per bot and never expire, so a handler that is down holds up and loses nothing.
 */
export function startSorter(
  directory: Directory,
  rejections: Rejections,
  spinners: Spinners,
): SerialConsumer {
  const { runtime, topics } = directory;
  const bots = new Map(runtime.settings.bots.map((bot) => [Number(bot.id), bot]));

  const sort = (
    stored: StoredRecord,
    lanes: Map<string, LogRecord[]>,
    news: [BotSettings, unknown][],
  ) => {
    const { envelope, text } = decodeUpdate(stored.value);
    const bot = bots.get(envelope.bot_id);
    if (!bot) throw new InputError('bot_id', 'names no configured bot', 'Add it to every replica');
    if (mayTeach(text)) news.push([bot, parseJson(text, 'update')]);
    if (!bot.handler) return;
    const record = carrierOf(envelope, stored.key, text);
    if (envelope.type === 'callback_query') spinners.watch(bot, record, stored.timestampMs);
    const lane = topics.lanes(updatesSpace(bot))[record.priority];
    const encoded = encodeRecord(record.chat_id, record, traceOf(stored.headers));
    if (!lanes.get(lane)?.push(encoded)) lanes.set(lane, [encoded]);
  };

  return new SerialConsumer(runtime, {
    group: topics.group('sorter'),
    topics: [topics.updates],
    // Nobody else can read an embedded log.
    trim: runtime.alone,
    gatherMs: GATHER_MS,
    async handle(from, records) {
      const batch = records.slice(0, BATCH);
      const lanes = new Map<string, LogRecord[]>();
      const news: [BotSettings, unknown][] = [];
      const writes: Promise<unknown>[] = [];
      for (const stored of batch) {
        try {
          sort(stored, lanes, news);
        } catch (error) {
          const command = rejections.commandOf(from, stored);
          writes.push(rejections.reject({ command, reason: messageOf(error) }, false));
        }
      }
      // First, so that a handler which greets someone who is back finds the block lifted.
      for (const [bot, update] of news) writes.push(learnFromUpdates(directory, bot, [update]));
      await Promise.all(writes);
      const appends = [...lanes].map(([lane, group]) => appendByKey(runtime.log, lane, group));
      // All must have ended before a retry, which could otherwise overtake them.
      await Promise.allSettled(appends);
      await Promise.all(appends);
      return batch.length;
    },
  });
}
