import type { ChatId, Priority } from '@floodgate/contracts';

/** Holds what belongs to no one bot: audiences and rejected commands. */
export const SHARED_SPACE = 'shared';

/** Redis packs a map of up to 128 short values, which keeps a recipient to a few bytes. */
export const LEDGER_PAGE = 100;

/** Every key, in one place. A user's id always comes last, so that no id can imitate another key. */
export const keys = {
  format: 'format',
  /** A map: `control`, the counters, and each partition's owner and mark. */
  bot: 'bot',
  trouble: 'trouble',
  /** Maps of each replica's report, and of the counts that the next survey will take. */
  replicas: 'replicas',
  tally: 'tally',
  /** The replica that has the watch, and what it leaves. */
  watcher: 'watcher',
  survey: 'survey',
  history: 'history',
  alerts: 'alerts',
  chat: (chat: ChatId) => `chat:${chat}`,
  /** A map of suppressed chats, and the set of such maps that were ever written. */
  marks: (page: number) => `marks:${page}`,
  markPages: 'mark-pages',
  claim: (id: string) => `claim:${id}`,
  entry: (id: string) => `entry:${id}`,
  /** The ids that a partition has settled, by time. */
  settled: (partition: number) => `settled:${partition}`,
  parked: (priority: Priority, chat: ChatId) => `parked:${priority}:${chat}`,
  /** The chats with a parked queue, by due time. */
  due: (priority: Priority, partition: number) => `due:${priority}:${partition}`,
  /** Every parked message, by when it entered its lane. */
  parkedSince: (priority: Priority) => `parked-since:${priority}`,
  schedule: 'schedule',
  scheduled: (id: string) => `scheduled:${id}`,
  deadLetters: 'dead-letters',
  deadLetter: (name: string) => `dead-letter:${name}`,
  rejected: (id: string) => `rejected:${id}`,
  /** A map of commands partitions to the time since when they hold unconfirmed work. */
  routing: 'routing',
  /** Which of a run of update ids have been stored. */
  seen: (page: number, seat: number) => `seen:${page}:${seat}`,
  /** The latest `my_chat_member` that has been learned from. */
  membership: (chat: ChatId) => `membership:${chat}`,
  /** Who has answered a callback query. */
  query: (id: string) => `query:${id}`,
  /** Set once the method in the handler's response to an update has been started. */
  response: (id: string) => `response:${id}`,
  broadcasts: 'broadcasts',
  activeBroadcasts: 'broadcasts-active',
  broadcast: (id: string) => `broadcast:${id}`,
  ledgerPage: (id: string, page: number) => `ledger:${page}:${id}`,
  backlog: (id: string) => `backlog:${id}`,
  reasons: (id: string) => `reasons:${id}`,
  /** A broadcast's content before each change, by revision. */
  formerContent: (id: string) => `former-content:${id}`,
  correctionPage: (id: string, page: number) => `corrections:${page}:${id}`,
  correctionCounts: (id: string) => `correction-counts:${id}`,
  /** The stored files, each with its description and its chunks. */
  mediaFiles: 'media-files',
  mediaBytes: 'media-bytes',
  media: (id: string) => `media:${id}`,
  mediaChunk: (id: string, chunk: number) => `media-chunk:${chunk}:${id}`,
  /** Telegram's file_id for a stored file or a URL. */
  upload: (digest: string) => `upload:${digest}`,
  audiences: 'audiences',
  audience: (id: string) => `audience:${id}`,
  audienceChunk: (id: string, chunk: number) => `chunk:${chunk}:${id}`,
  audienceUsers: (id: string) => `audience-users:${id}`,
  /** An audience that arrives in parts, by the name that its producer gave it. */
  assembly: (name: string) => `assembly:${name}`,
  assemblyPart: (name: string, index: number) => `part:${index}:${name}`,
  assemblyPartDigest: (name: string, index: number) => `part-digest:${index}:${name}`,
  /** A map of the broadcasts that wait for such an audience. */
  waitingBroadcasts: 'broadcasts-waiting',
  audienceDigest: (digest: string) => `audience-digest:${digest}`,
};

const DIGITS = 14;

/** Ordered sets sort as text, so a number in front is padded. */
export const ranked = (rank: number, rest: string | number = ''): string =>
  `${String(Math.max(0, Math.ceil(rank))).padStart(DIGITS, '0')}|${rest}`;

export const rankOf = (member: string): number => Number(member.slice(0, DIGITS));
export const restOf = (member: string): string => member.slice(DIGITS + 1);
