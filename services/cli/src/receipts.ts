import { setTimeout as sleep } from 'node:timers/promises';
import type { Receipt } from '@floodgate/contracts';
import { tell } from './output.ts';
import type { Session } from './session.ts';

/** Returns a pending receipt only if interrupted, or if the bot's token does not work. */
export async function awaitReceipt(
  session: Session,
  id: string,
  botName: string,
  signal: AbortSignal,
): Promise<Receipt> {
  const { client } = session;
  session.deliver();
  for (let waitMs = 10, told = ''; ; waitMs = Math.min(500, waitMs * 1.5)) {
    await sleep(waitMs);
    const receipt = await client.messages.get(id, botName);
    if (receipt.status !== 'pending' || signal.aborted) return receipt;
    const bot = await client.bots.get(botName);
    const reason = bot.reason ?? receipt.reason;
    if (bot.state === 'parked') return { ...receipt, reason };
    if (reason && reason !== told) tell(`Waiting: ${(told = reason)}`);
  }
}

export function describeReceipt({ id, status, reason, message_ids }: Receipt): string {
  if (status === 'sent') return `Sent ${id} as message ${message_ids.join(', ')}.`;
  if (status !== 'pending') return `Not sent: ${id} is ${status} (${reason}).`;
  return `Not sent yet${reason ? `: ${reason}` : ''}. It stays queued as ${id}.`;
}
