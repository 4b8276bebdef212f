import type { AddressInfo } from 'node:net';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import type { Config } from '@floodgate/config';
import { InputError } from '@floodgate/contracts';
import { Engine, Observer, WORKER_ROLES, type WorkerRole } from '@floodgate/engine';
import { GATEWAY_ENDPOINTS, HttpGateway } from '@floodgate/gateway-http';
import { createHttpServer, mountWebhooks } from '@floodgate/http-api';
import { HttpHandlerTransport, HttpTransport } from '@floodgate/telegram';
import { startTracing } from '@floodgate/telemetry';
import type { Logger } from 'pino';
import { openBackend } from './backend.ts';
import { closeHttp } from './close-http.ts';
import { announce, ensureApiKey, retract } from './data-folder.ts';
import { diagnose } from './doctor.ts';
import { connectTelemetry } from './telemetry.ts';

export const ROLES = ['api', 'gateway', 'webhook', ...WORKER_ROLES] as const;
export type Role = (typeof ROLES)[number];

export interface Server {
  url: string;
  apiKey: string | undefined;
  /** Starts roles that were left out at first. */
  start(roles: readonly WorkerRole[]): void;
  /** Stops taking requests, lets the calls in flight end, and closes the backend. */
  stop(): Promise<void>;
}

function checkConfig({ engine, cluster, apiKey }: Config, roles: readonly Role[]): void {
  if (engine.bots.length === 0) {
    const remedy = "Set it to your bot's token, or list bots in the file at FLOODGATE_CONFIG";
    throw new InputError('TELEGRAM_BOT_TOKEN', 'is missing', remedy);
  }
  if (cluster && !apiKey && roles.includes('api')) {
    const remedy = 'Set it to a long random string, the same on every replica';
    throw new InputError('FLOODGATE_API_KEY', 'is missing, and the API is never open', remedy);
  }
}

async function listen(http: ReturnType<typeof createHttpServer>, { host, port }: Config) {
  await http.listen({ host, port }).catch((error: { code?: string }) => {
    const problem = `cannot listen on ${host}:${port} (${error.code})`;
    throw new InputError(
      'FLOODGATE_PORT',
      problem,
      'Choose another port, or another FLOODGATE_HOST',
    );
  });
  const { address, port: bound } = http.server.address() as AddressInfo;
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[address] ?? address;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${bound}`;
}

export async function startServer(
  config: Config,
  roles: readonly Role[],
  logger: Logger,
  /** A command's own engine: it is observed only once it sends, and leaves a cluster's watch alone. */
  { forCommand = false } = {},
): Promise<Server> {
  const { cluster, dataDir } = config;
  const backend = await openBackend(config, logger);
  // Undone in reverse.
  const cleanups: (() => unknown)[] = [backend.close];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    if (!cluster) retract(dataDir);
    checkConfig(config, roles);
    const transport = new HttpTransport(config.telegramApiRoot);
    const handlers = new HttpHandlerTransport();
    cleanups.push(() => Promise.all([transport.close(), handlers.close()]));
    const tracing = await startTracing(logger);
    cleanups.push(() => tracing?.stop());
    const observer = new Observer(backend.clock, tracing?.tracer);
    const runtime = {
      ...backend,
      settings: config.engine,
      transport,
      handlers,
      logger,
      observer,
      random: Math.random,
    };
    const engine = await Engine.open(runtime);
    const apiKey = roles.includes('api') ? (config.apiKey ?? ensureApiKey(dataDir)) : undefined;
    const running = [...roles];
    const telemetry = connectTelemetry(config, runtime, engine, () => running);
    const http = createHttpServer({
      engine,
      diagnose: () => diagnose(config),
      logger,
      mounted: GATEWAY_ENDPOINTS,
      metrics: telemetry.metrics,
      apiKey,
      // Beside the bundle.
      consoleFolder: fileURLToPath(new URL('console', import.meta.url)),
    });
    cleanups.push(() =>
      Promise.all([closeHttp(http, config.engine.callTimeoutMs + 5000), engine.stop()]),
    );
    if (roles.includes('gateway')) {
      const {
        telegramApiRoot: apiRoot,
        engine: { callTimeoutMs },
      } = config;
      const gateway = new HttpGateway({ gateway: engine.gateway, apiRoot, callTimeoutMs, logger });
      gateway.mount(http.server, http.routing);
      // Its connections to Telegram must outlast the calls in flight.
      cleanups.splice(-1, 0, () => gateway.close());
      cleanups.push(() => gateway.drain());
    }
    cleanups.push(telemetry.stop);
    if (roles.includes('webhook')) mountWebhooks(http.server, engine.updates.routes, logger);
    const url = await listen(http, config);
    if (!cluster) {
      announce(dataDir, url);
      cleanups.push(() => retract(dataDir));
    }
    // A message outlives a collection or two, so V8 would soon allocate its parts among the old
    // objects, where dead ones keep young ones alive. That costs a fifth of the rate.
    setFlagsFromString('--no-allocation-site-pretenuring');
    engine.start(WORKER_ROLES.filter((role) => roles.includes(role)));
    if (!forCommand) telemetry.start(true);
    const start = (more: readonly WorkerRole[]): void => {
      running.push(...more);
      engine.start(more);
      telemetry.start(!cluster);
    };
    return { url, apiKey, start, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
