import { type Finding, findingsOf, messageOf } from '@floodgate/contracts';
import type { TopicSpec } from '@floodgate/engine';
import { Cluster } from './cluster.ts';
import { errorOf } from './errors.ts';
import type { KafkaLogOptions } from './options.ts';
import { groupBy } from './partitions.ts';
import { MAX_MESSAGE_BYTES, readSettings, requiredSettings, UNKNOWN_TOPIC } from './topics.ts';
import type { Metadata } from './wire.ts';

const { ok, warning, problem } = findingsOf('kafka');

const NAMES_SHOWN = 3;
const PLAN = '`floodgate topics`';

type Topic = TopicSpec & Metadata['topicMetadata'][number];

/** One finding for all the topics that share a fault, since there may be thousands. */
function about(topics: Topic[], finding: (names: string) => Finding): Finding[] {
  const names = topics.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = topics.length > NAMES_SHOWN ? ` and ${topics.length - NAMES_SHOWN} more` : '';
  return topics.length === 0 ? [] : [finding(names.join(', ') + more)];
}

function judgePresence(absent: Topic[], createTopics: boolean): Finding[] {
  return [...groupBy(absent, (topic) => topic.topicErrorCode)].flatMap(([code, topics]) =>
    about(topics, (names) => {
      if (code !== UNKNOWN_TOPIC) {
        const detail = `Kafka refuses to describe ${names} (${errorOf(code).message})`;
        return problem(detail, `Grant the ACLs that ${PLAN} prints`);
      }
      return createTopics
        ? warning(`Not created yet: ${names}`, 'Run `floodgate serve`, which creates them')
        : problem(`Missing: ${names}`, 'Create them with `floodgate topics --script`');
    }),
  );
}

function judgePartitions(topics: Topic[], readTogether: string[][]): Finding[] {
  const countOf = (topic: Topic) => topic.partitionMetadata.length;
  const uneven = readTogether
    .map((names) => topics.filter(({ name }) => names.includes(name)))
    .filter((set) => new Set(set.map(countOf)).size > 1);
  const having = (test: (partition: Topic['partitionMetadata'][number]) => boolean) =>
    topics.filter(({ partitionMetadata }) => partitionMetadata.some(test));
  return [
    ...uneven.map((set) =>
      problem(
        `Lanes of one bot differ in partitions: ${set.map((topic) => `${topic.name} has ${countOf(topic)}`).join(', ')}`,
        `Once they are drained, raise each to ${Math.max(...set.map(countOf))} with kafka-topics.sh --alter --partitions`,
      ),
    ),
    ...about(
      topics.filter((topic) => countOf(topic) < topic.partitions && !uneven.flat().includes(topic)),
      (names) =>
        warning(
          `Fewer partitions than FLOODGATE_PARTITIONS, so fewer replicas can share them: ${names}`,
          'Lower the setting, or add partitions while the topics are drained and Floodgate is stopped',
        ),
    ),
    ...about(
      having(({ leader }) => leader < 0),
      (names) =>
        problem(`Partitions without a leader: ${names}`, 'Start the brokers that are down'),
    ),
    ...about(
      having(({ replicas }) => replicas.length < 2),
      (names) =>
        warning(
          `One copy only, so a lost disk loses messages: ${names}`,
          'In production, use three brokers and a replication factor of 3',
        ),
    ),
  ];
}

async function judgeSettings(cluster: Cluster, topics: Topic[]): Promise<Finding[]> {
  const actual = await readSettings(cluster, topics).catch(messageOf);
  if (typeof actual === 'string') {
    return [warning(`Cannot read the topics' settings (${actual})`, 'Grant DescribeConfigs')];
  }
  const alter = (setting: string) => `Run kafka-configs.sh --alter --add-config ${setting} on each`;
  const below = (setting: string, least: number, among: Topic[], harm: string) =>
    about(
      among.filter(({ name }) => Number(actual.get(name)?.[setting]) < least),
      (names) => warning(`${harm}: ${names}`, alter(`${setting}=${least}`)),
    );
  const wrong = topics.flatMap((topic) =>
    Object.entries(requiredSettings(topic))
      .filter(([setting, value]) => (actual.get(topic.name)?.[setting] ?? value) !== value)
      .map((pair) => ({ ...topic, wanted: pair.join('=') })),
  );
  const replicated = topics.filter(
    (topic) => (topic.partitionMetadata[0]?.replicas.length ?? 0) > 2,
  );
  return [
    ...[...groupBy(wrong, ({ wanted }) => wanted)].flatMap(([wanted, those]) =>
      about(those, (names) =>
        problem(`Without ${wanted}, records may be lost or mistimed: ${names}`, alter(wanted)),
      ),
    ),
    ...below('max.message.bytes', MAX_MESSAGE_BYTES, topics, 'The largest messages do not fit'),
    ...below('min.insync.replicas', 2, replicated, 'A write may count with one copy'),
  ];
}

/** Compares Kafka's topics with what the promises rest on. Creates nothing, and joins no group. */
export async function inspectKafka(
  options: KafkaLogOptions,
  specs: TopicSpec[],
  readTogether: string[][],
): Promise<Finding[]> {
  const cluster = new Cluster(options);
  try {
    const metadata = await cluster.describe(specs.map(({ name }) => name)).catch(messageOf);
    if (typeof metadata === 'string') {
      const detail = `Cannot connect to Kafka at ${options.brokers.join(', ')} (${metadata})`;
      return [
        problem(detail, 'Check that it runs, and KAFKA_BROKERS, KAFKA_SSL* and KAFKA_SASL_*'),
      ];
    }
    const described = new Map(metadata.topicMetadata.map((topic) => [topic.topic, topic]));
    const topics = specs.map((spec) => ({ ...spec, ...described.get(spec.name) }) as Topic);
    const present = topics.filter(({ topicErrorCode }) => topicErrorCode === 0);
    const absent = topics.filter(({ topicErrorCode }) => topicErrorCode !== 0);
    const partitions = present.reduce((sum, topic) => sum + topic.partitionMetadata.length, 0);
    return [
      ok(`Kafka has ${present.length} of ${specs.length} topics, with ${partitions} partitions`),
      ...judgePresence(absent, options.createTopics),
      ...judgePartitions(present, readTogether),
      ...(present.length > 0 ? await judgeSettings(cluster, present) : []),
    ];
  } finally {
    cluster.close();
  }
}
