import { messageOf, SEGMENT_MS } from '@floodgate/contracts';
import type { TopicSpec } from '@floodgate/engine';
import { Channels } from './channel.ts';
import { addressOf, type Cluster } from './cluster.ts';
import { errorOf } from './errors.ts';
import { retryFor } from './waiting.ts';
import type { Metadata } from './wire.ts';

/** Room for a megabyte of payload, with its envelope and headers. */
export const MAX_MESSAGE_BYTES = 2 * 1024 * 1024;

const OPEN_TIMEOUT_MS = 20_000;
export const UNKNOWN_TOPIC = 3;
const TOPIC_ALREADY_EXISTS = 36;
const TOPIC_RESOURCE = 2;

/** Returns once the cluster knows every topic. */
export async function openTopics(cluster: Cluster, specs: TopicSpec[]): Promise<void> {
  if (specs.length === 0) return;
  const names = specs.map(({ name }) => name);
  const metadata = await retryFor(OPEN_TIMEOUT_MS, () => cluster.describe(names));
  const unknown = metadata.topicMetadata.filter((topic) => topic.topicErrorCode === UNKNOWN_TOPIC);
  const missing = specs.filter(({ name }) => unknown.some(({ topic }) => topic === name));
  if (missing.length > 0 && !cluster.options.createTopics) {
    const wanted = missing.map(({ name, partitions }) => `"${name}" (${partitions} partitions)`);
    throw new Error(
      `Kafka lacks these topics: ${wanted.join(', ')}. Create them, or allow Floodgate to create topics.`,
    );
  }
  if (missing.length > 0) await retryFor(OPEN_TIMEOUT_MS, () => create(cluster, missing));
  // Brokers learn of a new topic a moment after the controller has confirmed it.
  await retryFor(OPEN_TIMEOUT_MS, async () => {
    for (const { topic, topicErrorCode } of (await cluster.describe(names)).topicMetadata) {
      if (topicErrorCode !== 0) throw refusal(`open topic "${topic}"`, topicErrorCode);
    }
  });
  const existing = specs.filter((spec) => !missing.includes(spec));
  if (existing.length > 0) await warnOfUnsafeSettings(cluster, existing);
}

function refusal(action: string, errorCode: number, detail?: string | null) {
  const { message, retriable } = errorOf(errorCode);
  return Object.assign(new Error(`Kafka refused to ${action}: ${detail ?? message}`), {
    retriable,
  });
}

/** The settings that the promises rest on. */
export function requiredSettings({ retentionMs }: TopicSpec): Record<string, string> {
  return {
    'cleanup.policy': 'delete',
    'message.timestamp.type': 'LogAppendTime',
    ...(retentionMs === undefined && { 'retention.ms': '-1', 'retention.bytes': '-1' }),
  };
}

export function newTopic(spec: TopicSpec, replicationFactor: number) {
  const settings = {
    'retention.ms': String(spec.retentionMs),
    'segment.ms': String(SEGMENT_MS),
    'max.message.bytes': String(MAX_MESSAGE_BYTES),
    'min.insync.replicas': replicationFactor >= 3 ? '2' : '1',
    ...requiredSettings(spec),
  };
  return {
    topic: spec.name,
    numPartitions: spec.partitions,
    replicationFactor,
    configEntries: Object.entries(settings).map(([name, value]) => ({ name, value })),
  };
}

function controllerOf({ brokers, controllerId }: Metadata): string {
  const controller = brokers.find(({ nodeId }) => nodeId === controllerId);
  if (!controller) throw new Error('Kafka has no controller to create topics');
  return addressOf(controller);
}

async function create(cluster: Cluster, specs: TopicSpec[]) {
  const metadata = await cluster.describe(specs.map(({ name }) => name));
  const replicas = cluster.options.replicationFactor ?? Math.min(3, metadata.brokers.length);
  const request = { topics: specs.map((spec) => newTopic(spec, replicas)), timeout: 10_000 };
  const channels = new Channels(cluster.options);
  const { topicErrors } = await channels
    .call(controllerOf(metadata), (broker) => broker.createTopics(request), request.timeout)
    .finally(() => channels.close());
  for (const { topic, errorCode, errorMessage } of topicErrors) {
    // Replicas that start together all try to create it.
    if (errorCode === 0 || errorCode === TOPIC_ALREADY_EXISTS) continue;
    throw refusal(`create topic "${topic}"`, errorCode, errorMessage);
  }
}

/** By topic, the actual values of the settings that a new topic would be given. */
export async function readSettings(cluster: Cluster, specs: TopicSpec[]) {
  const resources = specs.map((spec) => ({
    type: TOPIC_RESOURCE,
    name: spec.name,
    configNames: newTopic(spec, 1).configEntries.map(({ name }) => name),
  }));
  const reply = await cluster.askAny((broker) => broker.describeConfigs({ resources }));
  return new Map(
    reply.resources.map(({ resourceName, configEntries }) => [
      resourceName,
      Object.fromEntries(configEntries.map((entry) => [entry.configName, entry.configValue])),
    ]),
  );
}

async function warnOfUnsafeSettings(cluster: Cluster, specs: TopicSpec[]) {
  const { logger } = cluster.options;
  try {
    const settings = await readSettings(cluster, specs);
    for (const spec of specs) {
      for (const [setting, expected] of Object.entries(requiredSettings(spec))) {
        const actual = settings.get(spec.name)?.[setting] ?? expected;
        if (actual === expected) continue;
        logger.warn(
          { topic: spec.name, setting, actual, expected },
          `Topic "${spec.name}" may lose or mistime records. Set its ${setting} to ${expected}.`,
        );
      }
    }
  } catch (error) {
    // Reading settings takes a permission that running does not need.
    logger.debug({ reason: messageOf(error) }, 'Could not check the settings of existing topics');
  }
}
