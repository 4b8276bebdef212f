import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SimulatorOptions } from '../options.ts';
import { asText } from '../params.ts';
import { Refusal } from '../refusal.ts';
import { toReply, type Reply } from '../replies.ts';
import { Simulator } from '../simulator.ts';
import { control } from './control.ts';
import { readBody, readParams } from './request.ts';

export interface SandboxOptions extends SimulatorOptions {
  host?: string;
  /** 0, the default, takes any free port. */
  port?: number;
}

export interface Sandbox {
  /** The API root, without a trailing slash. */
  url: string;
  simulator: Simulator;
  /** Also drops the calls that are waiting or hanging. */
  close(): Promise<void>;
}

const BOT_PATH = /^\/bot([^/?]*)(?:\/test)?\/([^?]*)(?:\?(.*))?$/;
const FILE_PATH = /^\/file\/bot([^/?]*)(?:\/test)?\/([^?]*)/;
/** Telegram's own. Node's 5 s would race clients that reuse a connection after a pause. */
const IDLE_TIMEOUT_MS = 500_000;

const { timeOrigin } = performance;
const nowMs = () => timeOrigin + performance.now();

type Download = { kind: 'file'; bytes: Buffer };

/** It does not keep a closed sandbox running. Listening for an abort would cost far more. */
const pause = (delayMs: number) => sleep(delayMs, undefined, { ref: false });

const decodeToken = (encoded: string): string => encoded.replace(/%3a/i, ':');

async function afterLongPoll(reply: Reply): Promise<Reply> {
  if (reply.kind !== 'answer' || !reply.longPoll) return reply;
  const { ended, timeoutMs } = reply.longPoll;
  const outcome = await Promise.race([ended, pause(timeoutMs)]);
  return outcome ? toReply(outcome, reply.delayMs) : reply;
}

async function answer(
  simulator: Simulator,
  request: IncomingMessage,
  signal: AbortSignal,
): Promise<Reply | Download> {
  const url = request.url ?? '';
  const [, encodedToken, name, query] = BOT_PATH.exec(url) ?? [];
  if (encodedToken === undefined) {
    const [, fileToken, path = ''] = FILE_PATH.exec(url) ?? [];
    if (fileToken) return { kind: 'file', bytes: simulator.download(decodeToken(fileToken), path) };
    const route = `${request.method} ${url.split('?')[0]}`;
    const body = control(simulator, route, String(await readBody(request)), nowMs());
    return { kind: 'answer', status: 200, body, contentType: 'application/json', delayMs: 0 };
  }
  const params = await readParams(request, query);
  // As with Telegram, a caller that hangs up from here on cancels nothing.
  const inboundMs = simulator.inboundDelayMs();
  if (inboundMs > 0) await pause(inboundMs);
  signal.throwIfAborted();
  const handled = simulator.handle({
    token: decodeToken(encodedToken),
    method: name || asText(params.method),
    params,
    nowMs: nowMs(),
  });
  const reply = await afterLongPoll(handled);
  if (reply.kind !== 'hang' && reply.delayMs > 0) await pause(reply.delayMs);
  return reply;
}

function failure(error: unknown): Reply {
  const refusal =
    error instanceof Refusal ? error : new Refusal(500, `Internal Server Error: ${String(error)}`);
  return toReply({ kind: 'refused', refusal }, 0);
}

function send(response: ServerResponse, reply: Reply | Download): void {
  if (reply.kind === 'file') {
    response.setHeader('content-type', 'application/octet-stream').end(reply.bytes);
  }
  if (reply.kind === 'cut') response.destroy();
  if (reply.kind !== 'answer') return;
  if (reply.retryAfterSeconds !== undefined)
    response.setHeader('retry-after', reply.retryAfterSeconds);
  response.writeHead(reply.status, {
    'content-type': reply.contentType,
    'content-length': Buffer.byteLength(reply.body),
  });
  response.end(reply.body);
}

/** Serves a simulator over HTTP, on the real clock. */
export async function startSandbox({
  host = '127.0.0.1',
  port = 0,
  ...options
}: SandboxOptions = {}): Promise<Sandbox> {
  const simulator = new Simulator(options);
  const closing = new AbortController();
  const { signal } = closing;
  const server = createServer(
    { keepAliveTimeout: IDLE_TIMEOUT_MS, maxHeaderSize: 2 ** 17 },
    (request, response) => {
      answer(simulator, request, signal).then(
        (reply) => send(response, reply),
        (error: unknown) =>
          send(response, signal.aborted ? { kind: 'cut', delayMs: 0 } : failure(error)),
      );
    },
  );
  await once(server.listen({ host, port, backlog: 4_096 }), 'listening');
  const address = server.address() as AddressInfo;
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${address.port}`,
    simulator,
    async close() {
      closing.abort();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
