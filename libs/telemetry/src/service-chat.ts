import { type ChatId, messageOf } from '@floodgate/contracts';
import { askTelegram, type Runtime } from '@floodgate/engine';

const TIMEOUT_MS = 10_000;
const RETRY_MS = 1000;
const MAX_RETRY_MS = 60_000;
/** Without a bot for alerts, so many of the sending bots are tried: the first may be the parked one. */
const STAND_INS = 3;

/** Writes straight to Telegram. It needs neither the log nor the store. */
export class ServiceChat {
  private failures = 0;
  private quietUntilMs = 0;

  constructor(
    private readonly runtime: Pick<Runtime, 'transport' | 'clock' | 'logger' | 'settings'>,
    private readonly chatId: ChatId,
    private readonly token: string | undefined,
  ) {}

  /** False if it was not delivered, and should be offered again. */
  async say(text: string): Promise<boolean> {
    const { transport, clock, logger, settings } = this.runtime;
    if (clock.nowMs() < this.quietUntilMs) return false;
    const call = { method: 'sendMessage', params: { chat_id: this.chatId, text } };
    let waitMs = Math.min(MAX_RETRY_MS, RETRY_MS * 2 ** this.failures++);
    const senders = this.token ? [{ readToken: () => this.token as string }] : settings.bots;
    // A token's file may have become unreadable.
    const ask = async (sender: (typeof senders)[number]) =>
      askTelegram(transport, sender.readToken(), call, TIMEOUT_MS);
    for (const sender of senders.slice(0, STAND_INS)) {
      const answer = await ask(sender).catch((error: unknown) => ({
        kind: 'unauthorized' as const,
        reason: messageOf(error),
      }));
      if (answer.kind === 'sent') {
        this.failures = 0;
        return true;
      }
      const cause =
        answer.kind === 'migrated'
          ? `the chat is now ${answer.movedTo}`
          : 'reason' in answer && answer.reason;
      logger.error({ cause }, 'cannot send an alert; check alert_chat_id and alert_token');
      if (answer.kind === 'throttled') waitMs = Math.max(waitMs, answer.retryAfterMs);
      // Another bot would repeat a call that may have arrived.
      if (answer.kind === 'transient') break;
    }
    this.quietUntilMs = clock.nowMs() + waitMs;
    return false;
  }
}
