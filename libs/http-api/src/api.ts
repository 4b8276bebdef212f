import { hash, timingSafeEqual } from 'node:crypto';
import { checkJsonShape, type Endpoints, InputError, parseJson } from '@floodgate/contracts';
import type { Engine } from '@floodgate/engine';
import Fastify, {
  type FastifyBaseLogger,
  type FastifyError,
  type FastifyInstance,
  type FastifyRequest,
  LogController,
  type onRequestHookHandler,
} from 'fastify';
import { textOf } from './body-text.ts';
import { consoleRoutes } from './console.ts';
import { sendError, sendProblem } from './problems.ts';
import { audienceRoutes, audienceUploadRoutes } from './routes/audiences.ts';
import { botRoutes } from './routes/bots.ts';
import { broadcastRoutes } from './routes/broadcasts.ts';
import { deadLetterRoutes } from './routes/dead-letters.ts';
import { type Diagnose, doctorRoutes } from './routes/doctor.ts';
import { documentRoutes } from './routes/documents.ts';
import { healthRoutes } from './routes/health.ts';
import { mediaRoutes } from './routes/media.ts';
import { messageRoutes } from './routes/messages.ts';
import { suppressionImportRoutes, suppressionRoutes } from './routes/suppressions.ts';
import { webhookRoutes } from './routes/webhooks.ts';
import { WEBHOOK_ENDPOINTS } from './webhook.ts';

export interface HttpOptions {
  engine: Engine;
  logger: FastifyBaseLogger;
  diagnose: Diagnose;
  /** Without one, only the health routes are served. */
  apiKey: string | undefined;
  /** The built console. */
  consoleFolder: string;
  /** Routes that are served on this port by other means, for the OpenAPI document. */
  mounted: Endpoints;
  metrics: { render(): string; key: string | undefined };
}

const fingerprint = (text: string): Buffer => hash('sha256', text, 'buffer');

function unused(): never {
  throw new Error('Routes are described with zod');
}

async function readJson(_request: FastifyRequest, body: Buffer): Promise<unknown> {
  const text = textOf(body);
  checkJsonShape(body, 'body');
  return body.length === 0 ? undefined : parseJson(text, 'body');
}

function requireKey(key: string, variable: string): onRequestHookHandler {
  const expected = fingerprint(key);
  return (request, reply, done) => {
    const given = /^bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (timingSafeEqual(fingerprint(given ?? ''), expected)) return done();
    const problem = given ? 'holds the wrong API key' : 'is missing';
    const remedy = `Send "Authorization: Bearer" and the value of ${variable}`;
    reply.header('www-authenticate', 'Bearer');
    sendProblem(reply, 401, new InputError('Authorization', problem, remedy));
  };
}

function version1(api: FastifyInstance, { engine, diagnose }: HttpOptions, apiKey: string): void {
  api.addHook('onRequest', requireKey(apiKey, 'FLOODGATE_API_KEY'));
  // Whatever the content type says: curl calls JSON a form unless it is told otherwise.
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, readJson);
  for (const routes of [
    messageRoutes,
    webhookRoutes,
    audienceRoutes,
    broadcastRoutes,
    deadLetterRoutes,
    botRoutes,
    suppressionRoutes,
  ]) {
    routes(api, engine);
  }
  doctorRoutes(api, engine, diagnose);
  api.register(async (streams) => {
    streams.removeAllContentTypeParsers();
    streams.addContentTypeParser('*', (_request, _body, done) => done(null));
    audienceUploadRoutes(streams, engine);
    suppressionImportRoutes(streams, engine);
  });
  api.register(async (files) => mediaRoutes(files, engine));
}

export function createHttpServer(options: HttpOptions): FastifyInstance {
  const { engine, logger, metrics, apiKey } = options;
  const app = Fastify({
    loggerInstance: logger,
    // A URL may hold a token.
    logController: new LogController({ disableRequestLogging: true }),
    // No route has a JSON Schema, and loading the compilers for those would slow every start.
    schemaController: { compilersFactory: { buildValidator: unused, buildSerializer: unused } },
    routerOptions: { maxParamLength: 2000, ignoreTrailingSlash: true },
    frameworkErrors: (error, _request, reply) => void sendError(error, reply),
  });
  app.setErrorHandler((error: FastifyError, _request, reply) => sendError(error, reply));
  app.setNotFoundHandler((_request, reply) => {
    const error = new InputError('path', 'names no route', 'Check the method and the path');
    sendProblem(reply, 404, error);
  });
  if (apiKey) documentRoutes(app, { ...WEBHOOK_ENDPOINTS, ...options.mounted });
  const onRequest = metrics.key ? [requireKey(metrics.key, 'FLOODGATE_METRICS_KEY')] : [];
  healthRoutes(app, engine, { render: () => metrics.render(), onRequest });
  if (apiKey) app.register(async (api) => version1(api, options, apiKey), { prefix: '/v1' });
  if (apiKey) consoleRoutes(app, options.consoleFolder);
  return app;
}
