import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, RequestListener, Server, ServerResponse } from 'node:http';
import {
  type Endpoints,
  InputError,
  messageOf,
  UPDATE_BYTES,
  updateSchema,
} from '@floodgate/contracts';
import { type Logger, traceOf, type WebhookRoute } from '@floodgate/engine';
import { textOf } from './body-text.ts';
import { problemOf } from './problems.ts';

const SECRET_HEADER = 'x-telegram-bot-api-secret-token';
/** One more than the longest secret. No header holds a zero byte, so padding hides the length. */
const PADDED = 257;
const EMPTY = ['content-length', '0'];
const LAST = [...EMPTY, 'connection', 'close'];

const WRONG_SECRET = new InputError(
  'X-Telegram-Bot-Api-Secret-Token',
  'is missing or wrong',
  'Register the webhook with `floodgate webhook set`',
);
const TOO_LARGE = new InputError('body', `is over ${UPDATE_BYTES} bytes`, 'Send one Update');

export const WEBHOOK_ENDPOINTS: Endpoints = {
  'POST /webhook/:bot': {
    name: 'receiveUpdate',
    summary: "Telegram's updates for a bot",
    access: 'webhookSecret',
    body: updateSchema,
    answers: { 200: [] },
  },
};

function pad(secret: string, into: Buffer = Buffer.alloc(PADDED)): Buffer {
  into.fill(0).write(secret, 'latin1');
  return into;
}

function refuse(response: ServerResponse, status: number, error: InputError): void {
  const headers = { 'content-type': 'application/problem+json' };
  response.writeHead(status, headers).end(JSON.stringify(problemOf(status, error)));
}

/**
 * Serves `POST /webhook/{bot}` ahead of the framework, which would cost more than all else that an
 * update needs. Other requests go where they went before.
 */
export function mountWebhooks(server: Server, all: WebhookRoute[], logger: Logger): void {
  const routes = new Map(
    all.map((route) => [`/webhook/${route.bot.name}`, { ...route, expected: pad(route.secret) }]),
  );
  const scratch = pad('');
  let warnedAtMs = 0;

  const fail = (response: ServerResponse, error: unknown): void => {
    if (error instanceof InputError) return refuse(response, 400, error);
    const cause = messageOf(error);
    if (Date.now() - warnedAtMs > 10_000) {
      warnedAtMs = Date.now();
      logger.warn({ cause }, 'cannot store updates; Telegram will send them again');
    }
    refuse(response, 503, new InputError('storage', cause, 'Send the update again'));
  };

  const receive = (
    request: IncomingMessage,
    response: ServerResponse,
    { intake }: WebhookRoute,
  ) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      if ((size += chunk.length) <= UPDATE_BYTES) chunks.push(chunk);
      else if (!response.headersSent) refuse(response, 413, TOO_LARGE);
    });
    request.on('end', () => {
      if (size > UPDATE_BYTES) return;
      const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      try {
        const done = (error?: unknown): void => {
          if (error) fail(response, error);
          // A connection that is never idle would keep a stopping server open.
          else response.writeHead(200, server.listening ? EMPTY : LAST).end();
        };
        intake.accept(textOf(body), done, traceOf(request.headers));
      } catch (error) {
        fail(response, error);
      }
    });
  };

  if (routes.size === 0) return;
  const [rest] = server.listeners('request') as [RequestListener];
  server.removeAllListeners('request').on('request', (request, response) => {
    const { url = '', method } = request;
    const route =
      routes.get(url) ?? routes.get(/^\/webhook\/[\w-]+(?=\/?(\?|$))/.exec(url)?.[0] ?? '');
    if (!route || method !== 'POST') return rest(request, response);
    const given = pad(String(request.headers[SECRET_HEADER] ?? ''), scratch);
    if (timingSafeEqual(given, route.expected)) receive(request, response, route);
    else refuse(response, 401, WRONG_SECRET);
  });
}
