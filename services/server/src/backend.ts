import { accessSync, constants, mkdirSync } from 'node:fs';
import type { ClusterConfig, Config } from '@floodgate/config';
import { InputError } from '@floodgate/contracts';
import { type Logger, type Runtime, systemClock } from '@floodgate/engine';
import { databaseFile } from './data-folder.ts';

export type Backend = Pick<Runtime, 'log' | 'store' | 'clock' | 'alone'> & {
  close(): Promise<void>;
};

async function openEmbedded(dataDir: string): Promise<Backend> {
  const { Database, SqliteLog, SqliteStore } = await import('@floodgate/sqlite');
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
  } catch (error) {
    const problem = `cannot use ${dataDir} (${(error as NodeJS.ErrnoException).code})`;
    throw new InputError(
      'FLOODGATE_DATA_DIR',
      problem,
      'Name a folder that this user may write to',
    );
  }
  const clock = systemClock();
  const database = new Database(databaseFile(dataDir), clock);
  const [log, store] = [new SqliteLog(database), new SqliteStore(database)];
  const close = async (): Promise<void> => {
    await Promise.all([log.close(), store.close()]);
    database.close();
  };
  return { log, store, clock, alone: true, close };
}

async function openCluster(
  cluster: ClusterConfig,
  prefix: string,
  logger: Logger,
): Promise<Backend> {
  const { connectKafkaLog } = await import('@floodgate/kafka-log');
  const { connectRedisStore } = await import('@floodgate/redis-store');
  const store = await connectRedisStore({ ...cluster.redis, prefix, logger });
  try {
    const log = await connectKafkaLog({ ...cluster.kafka, clientId: prefix, logger });
    const clock = systemClock(() => store.clockOffsetMs);
    return { log, store, clock, alone: false, close: () => log.close().then(() => store.close()) };
  } catch (error) {
    await store.close();
    throw error;
  }
}

export const openBackend = (config: Config, logger: Logger): Promise<Backend> =>
  config.cluster
    ? openCluster(config.cluster, config.engine.prefix, logger)
    : openEmbedded(config.dataDir);
