/** Kafka deletes whole segments, and Floodgate's topics start a new one this often. */
export const SEGMENT_MS = 86_400_000;

/** The topics that other services write and read. */
export const publicTopics = (prefix: string) => ({
  commands: `${prefix}.commands`,
  urgentCommands: `${prefix}.commands.urgent`,
  receipts: `${prefix}.receipts`,
  broadcastReceipts: `${prefix}.receipts.broadcasts`,
  deadLetters: `${prefix}.dlq`,
  updates: `${prefix}.updates`,
});

export type PublicTopics = ReturnType<typeof publicTopics>;

export const partitionName = (at: { topic: string; partition: number }): string =>
  `${at.topic}/${at.partition}`;
