import { PRIORITIES, type Priority, publicTopics } from '@floodgate/contracts';
import type { TopicSpec } from './ports/log.ts';
import { type BotSettings, type EngineSettings, updatesSpace } from './runtime.ts';

const DAY_MS = 86_400_000;

export const UPDATES_RETENTION_MS = 7 * DAY_MS;

/** Queries expire, so they go around the other updates. */
export const UPDATE_PRIORITIES = ['urgent', 'normal'] as const;

/** Shortest first. */
const TIER_DELAYS_MS = { '1s': 1000, '5s': 5000, '30s': 30_000, '5m': 300_000, '1h': 3_600_000 };

export const TIER_NAMES = Object.keys(TIER_DELAYS_MS);

export const tierOf = (topic: string): string => topic.slice(topic.lastIndexOf('.') + 1);

export class Topics {
  readonly commands: string;
  readonly urgentCommands: string;
  readonly receipts: string;
  readonly broadcastReceipts: string;
  readonly deadLetters: string;
  readonly updates: string;
  readonly tiers: { topic: string; delayMs: number }[];

  constructor(private readonly settings: EngineSettings) {
    const { prefix } = settings;
    const names = publicTopics(prefix);
    this.commands = names.commands;
    this.urgentCommands = names.urgentCommands;
    this.receipts = names.receipts;
    this.broadcastReceipts = names.broadcastReceipts;
    this.deadLetters = names.deadLetters;
    this.updates = names.updates;
    this.tiers = Object.entries(TIER_DELAYS_MS).map(([name, delayMs]) => ({
      topic: `${prefix}.retry.${name}`,
      delayMs,
    }));
  }

  lanes(space: string): Record<Priority, string> {
    const base = `${this.settings.prefix}.bot.${space}`;
    return { urgent: `${base}.urgent`, normal: `${base}.normal`, bulk: `${base}.bulk` };
  }

  updateLanes(bot: BotSettings): string[] {
    const lanes = this.lanes(updatesSpace(bot));
    return bot.handler ? UPDATE_PRIORITIES.map((priority) => lanes[priority]) : [];
  }

  group(role: string): string {
    return `${this.settings.prefix}.${role}`;
  }

  specs(): TopicSpec[] {
    const { bots, partitions, deadLetterRetentionMs } = this.settings;
    const lanes = bots.flatMap(({ id }) => PRIORITIES.map((priority) => this.lanes(id)[priority]));
    lanes.push(...bots.flatMap((bot) => this.updateLanes(bot)));
    return [
      ...[this.commands, this.urgentCommands, ...lanes].map((name) => ({ name, partitions })),
      ...this.tiers.map(({ topic }) => ({ name: topic, partitions: 1, retentionMs: DAY_MS })),
      { name: this.receipts, partitions, retentionMs: 7 * DAY_MS, outbound: true },
      { name: this.broadcastReceipts, partitions, retentionMs: 7 * DAY_MS, outbound: true },
      { name: this.updates, partitions, retentionMs: UPDATES_RETENTION_MS },
      { name: this.deadLetters, partitions: 1, retentionMs: deadLetterRetentionMs, outbound: true },
    ];
  }
}
