import { describeLetter, letterOf } from '../dead-letters/letter.ts';
import { publish, receiptOf } from '../receipts.ts';
import type { Trace } from '../records.ts';
import { type Delivery, idOf } from './delivery.ts';
import type { Sender } from './sender.ts';

/** Publishes a settled delivery's receipt and dead letter. False if the process stopped first. */
export function report(sender: Sender, delivery: Delivery): Promise<boolean> {
  sender.observer.finished(delivery);
  // A recipient has one receipt. What came of a correction is in the status and the report.
  if (delivery.correction) return Promise.resolve(true);
  const { runtime, topics, bot } = sender;
  const { record, entry, chatId } = delivery;
  // Nobody waits for a receipt of an update, but its dead letter is published.
  if (!sender.callsTelegram && entry.status !== 'failed') return Promise.resolve(true);
  const isMessage = record.type === 'message';
  const receipt = receiptOf(
    {
      id: idOf(record),
      bot: bot.name,
      chatId,
      broadcastId: isMessage ? undefined : record.broadcast_id,
      metadata: isMessage ? record.metadata : undefined,
    },
    entry,
  );
  const topic = isMessage ? topics.receipts : topics.broadcastReceipts;
  // Made now, so that the delivery need not stay in memory while the log is written.
  const { trace } = delivery;
  const letter =
    entry.status === 'failed' &&
    describeLetter(letterOf(delivery, entry, entry.untilMs || runtime.clock.nowMs()), bot.name);
  const publishBoth = async (own: Trace): Promise<void> => {
    if (letter) await publish(runtime.log, topics.deadLetters, chatId, letter, own);
    if (sender.callsTelegram) await publish(runtime.log, topic, chatId, receipt, own);
  };
  return sender.life.persist('publish a receipt', () =>
    runtime.observer.reporting(receipt, trace, publishBoth),
  );
}
