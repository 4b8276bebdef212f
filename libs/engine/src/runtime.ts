import { messageOf } from '@floodgate/contracts';
import type { Observer } from './observe/observer.ts';
import type { Clock } from './ports/clock.ts';
import type { HandlerTransport } from './ports/handler.ts';
import type { Log } from './ports/log.ts';
import type { Logger } from './ports/logger.ts';
import type { Store } from './ports/store.ts';
import type { Transport } from './ports/transport.ts';

export interface BotSettings {
  name: string;
  /** The number before the token's colon. State and topics are keyed by it. */
  id: string;
  /** Read again after Telegram refuses it, so that a rotated token needs no restart. */
  readToken(): string;
  rate: number;
  allowPaid: boolean;
  /** Without one, the bot has no webhook route. */
  webhookSecret?: string | undefined;
  /** Where its updates are forwarded. */
  handler?: HandlerSettings | undefined;
}

export interface HandlerSettings {
  url: string;
  concurrency: number;
  timeoutMs: number;
  /** After this long, a callback query is answered for the handler. 0 means never. */
  spinnerMs: number;
}

/** Incoming updates have lanes, and a part of the store, of their own. */
export const updatesSpace = ({ id }: BotSettings): string => `${id}.updates`;

/** The spaces in which a bot has lanes, a ledger, parked queues and dead letters. */
export const spacesOf = (bot: BotSettings): string[] =>
  bot.handler ? [bot.id, updatesSpace(bot)] : [bot.id];

export interface EngineSettings {
  prefix: string;
  bots: BotSettings[];
  partitions: number;
  maxAttempts: number;
  callTimeoutMs: number;
  gatewayMaxWaitMs: number;
  /** Per bot, priority and process. */
  maxCallsInFlight: number;
  /** Per bot. Beyond it, slow chats wait in their lanes. */
  maxParked: number;
  /** Per bot. */
  maxScheduled: number;
  messageRetentionMs: number;
  broadcastRetentionMs: number;
  deadLetterRetentionMs: number;
  mediaRetentionMs: number;
  maxMediaBytes: number;
  surveyEveryMs: number;
}

/** All that the engine takes from outside. */
export interface Runtime {
  settings: EngineSettings;
  log: Log;
  store: Store;
  transport: Transport;
  handlers: HandlerTransport;
  clock: Clock;
  logger: Logger;
  observer: Observer;
  random(): number;
  /** True when no other process can share the store, so that a former owner is known to be dead. */
  alone: boolean;
}

export const randomToken = ({ random }: Runtime): string =>
  Math.floor(random() * 36 ** 8)
    .toString(36)
    .padStart(8, '0');

/** The bot's token as it is now, or the known one if it cannot be read. */
export function rereadToken({ logger }: Runtime, bot: BotSettings, known: string): string {
  try {
    return bot.readToken();
  } catch (error) {
    logger.debug({ cause: messageOf(error) }, 'cannot read the token anew');
    return known;
  }
}
