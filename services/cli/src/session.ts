import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, createClient } from '@floodgate/client';
import { type Config, type Environment, loadConfig } from '@floodgate/config';
import { InputError } from '@floodgate/contracts';
import { findOwner, readApiKey } from '@floodgate/server/data-folder';

const OWNER_WAIT_MS = 45_000;

interface Link {
  client: Client;
  /** Present when the engine runs in this process. */
  own?: { deliver(): void; stop(): Promise<void> };
}

function linkTo(url: string, { apiKey: given, dataDir }: Config): Link {
  const apiKey = given ?? readApiKey(dataDir);
  if (apiKey) return { client: createClient({ url, apiKey }) };
  throw new InputError(
    'FLOODGATE_API_KEY',
    'is missing',
    `Set it to the key of the server at ${url}`,
  );
}

async function runEngine(config: Config): Promise<Link> {
  const [{ startServer, WORKER_ROLES }, { pino }] = await Promise.all([
    import('@floodgate/server'),
    import('pino'),
  ]);
  const logger = pino({ level: config.logLevel === 'debug' ? 'debug' : 'silent' }, process.stderr);
  const apiKey = config.apiKey ?? (config.cluster && randomUUID());
  const server = await startServer(
    { ...config, host: '127.0.0.1', port: 0, apiKey },
    ['api'],
    logger,
    { forCommand: true },
  );
  // A command may lack the handlers' settings, and would then pass their updates over.
  const sending = WORKER_ROLES.filter((role) => role !== 'forwarder');
  return {
    client: createClient({ url: server.url, apiKey: server.apiKey ?? '' }),
    own: { deliver: () => server.start(sending), stop: server.stop },
  };
}

async function link(config: Config): Promise<Link> {
  if (config.serverUrl) return linkTo(config.serverUrl, config);
  for (const giveUpAtMs = Date.now() + OWNER_WAIT_MS; ; await sleep(100)) {
    const url = !config.cluster && (await findOwner(config.dataDir));
    if (url) return linkTo(url, config);
    try {
      return await runEngine(config);
    } catch (error) {
      // An owner without an address is just starting or stopping.
      if ((error as Error).name !== 'DatabaseInUseError' || Date.now() > giveUpAtMs) throw error;
    }
  }
}

/** A command's way to Floodgate: the named server, the data folder's owner, or an engine of its own. */
export class Session {
  private delivering = false;

  private constructor(
    private readonly config: Config,
    private current: Link,
  ) {}

  static async use<T>(env: Environment, work: (session: Session) => Promise<T>): Promise<T> {
    const config = loadConfig(env);
    const session = new Session(config, await link(config));
    try {
      return await work(session);
    } finally {
      await session.current.own?.stop();
    }
  }

  get client(): Client {
    return this.current.client;
  }

  /** Whether no other process could be sending. */
  get isAlone(): boolean {
    return !!this.current.own && !this.config.cluster;
  }

  /** An engine of our own sends nothing until it is asked to. */
  deliver(): void {
    if (!this.delivering) this.current.own?.deliver();
    this.delivering = true;
  }

  /** After the server has gone: takes its place, if the data folder is free now. */
  async reconnect(): Promise<void> {
    if (this.current.own) return;
    this.current = await link(this.config);
    if (this.delivering) this.current.own?.deliver();
  }

  /** The server's name for the bot to send as. A token set here must be that bot's. */
  async botName(given: string | undefined): Promise<string> {
    const bots = await this.client.bots.list();
    const known = this.config.engine.bots;
    const meant =
      known.length === 1 && !given ? known[0] : known.find(({ name }) => name === given);
    const matching = bots.filter(({ id, name }) =>
      meant ? String(id) === meant.id : given === undefined || name === given,
    );
    if (matching[0] && matching.length === 1) return matching[0].name;
    if (meant) {
      const remedy = 'Add the bot to that server, or set another FLOODGATE_DATA_DIR';
      throw new InputError('bot', `the running server does not have the bot ${meant.id}`, remedy);
    }
    const problem = given ? 'names no configured bot' : 'is missing, and there are several bots';
    throw new InputError(
      '--bot',
      problem,
      `Use one of: ${bots.map(({ name }) => name).join(', ')}`,
    );
  }
}
