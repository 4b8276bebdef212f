import type { KafkaPlan } from '@floodgate/kafka-log';
import { type Command, Option } from 'commander';
import { type OutputOptions, print, table } from '../output.ts';

interface Options extends OutputOptions {
  script?: true;
  principal?: string;
}

const describePlan = ({ topics, acls }: KafkaPlan): string =>
  [
    table(
      ['TOPIC', 'PARTITIONS', 'REPLICAS', 'CONFIGS'],
      topics.map(({ name, partitions, replication_factor, configs }) => [
        name,
        partitions,
        replication_factor,
        Object.entries(configs)
          .map((config) => config.join('='))
          .join(' '),
      ]),
      '',
    ),
    table(
      ['PRINCIPAL', 'RESOURCE', 'NAME', 'PATTERN', 'OPERATIONS'],
      acls.map((acl) => [acl.principal, acl.resource, acl.name, acl.pattern, acl.operations]),
      '',
    ),
    'Create them (--script prints the commands), then set FLOODGATE_CREATE_TOPICS=false.',
  ].join('\n\n');

async function topics(options: Options): Promise<void> {
  const [{ loadConfig }, { InputError }, { Topics }, { planKafka, scriptOf }] = await Promise.all([
    import('@floodgate/config'),
    import('@floodgate/contracts'),
    import('@floodgate/engine'),
    import('@floodgate/kafka-log'),
  ]);
  // Nothing is contacted, and the real addresses may not be known yet.
  const anywhere = { KAFKA_BROKERS: 'kafka:9092', REDIS_URL: 'rediss://redis' };
  const { engine, cluster } = loadConfig({ ...process.env, ...anywhere });
  if (engine.bots.length === 0) {
    const remedy = 'Set it or FLOODGATE_CONFIG. Only the digits count here, so 123456:x will do';
    throw new InputError('TELEGRAM_BOT_TOKEN', 'is missing, and each bot has topics', remedy);
  }
  const plan = planKafka(new Topics(engine).specs(), {
    prefix: engine.prefix,
    replicationFactor: cluster?.kafka.replicationFactor ?? 3,
    principal: options.principal ?? `User:${cluster?.kafka.sasl?.username ?? 'floodgate'}`,
  });
  print(options, plan, () => (options.script ? scriptOf : describePlan)(plan));
}

export function addTopics(program: Command): void {
  program
    .command('topics')
    .description('print the Kafka topics and ACLs that these settings need')
    .addOption(new Option('--script', 'as kafka-topics and kafka-acls commands').conflicts('json'))
    .option('--json', 'as JSON')
    .option('--principal <principal>', 'whom the ACLs name (default: User: and the SASL user)')
    .action(topics);
}
