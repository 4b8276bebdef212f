import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { type Dispatcher, Pool } from 'undici';
import type { Body } from './bodies.ts';
import { type HttpAnswer, Refusal } from './refusal.ts';
import type { Route } from './route.ts';

/** A Telegram response that also knows what to tell the caller. */
export type Relayed = HttpAnswer &
  ({ kind: 'answered'; body: string } | { kind: 'unsent' | 'cut'; cause: string });

export interface Forward {
  request: IncomingMessage;
  route: Route;
  body?: Body | undefined;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
}

/** `accept-encoding` is not among them, because the gateway reads the answers. */
const REQUEST_HEADERS =
  /^(content-(type|encoding)|user-agent|range|if-(range|none-match|modified-since))$/;
const HOP_HEADERS =
  /^(connection|keep-alive|transfer-encoding|upgrade|trailer|alt-svc|strict-transport-security)$/;
const NEVER_CONNECTED =
  /^(ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|ERR_SSL_WRONG_VERSION/;
/** Far more than a hundred updates. A wrong API root may serve anything. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

const filtered = (headers: IncomingHttpHeaders, keep: (name: string, value: unknown) => boolean) =>
  Object.fromEntries(Object.entries(headers).filter(([name, value]) => keep(name, value)));

const secretOf = ({ token }: Route): string => token.slice(token.indexOf(':') + 1);

const headersOf = ({ headers }: Dispatcher.ResponseData, route: Route) =>
  filtered(
    headers,
    (name, value) => !HOP_HEADERS.test(name) && !String(value).includes(`:${secretOf(route)}`),
  );

/** Errors can quote the URL, which holds the token, so only their codes are passed on. */
function failure(error: unknown): Relayed {
  const { code, syscall } = error as { code?: unknown; syscall?: unknown };
  const cause = typeof code === 'string' ? code : 'network error';
  // Node reports a failure to connect to each of several addresses as one aggregate.
  if (syscall === 'connect' || error instanceof AggregateError || NEVER_CONNECTED.test(cause)) {
    const text = `Bad Gateway: Telegram cannot be reached (${cause}); the call was not sent`;
    return { kind: 'unsent', cause, ...new Refusal(502, text).toAnswer() };
  }
  const doubt = 'the call may have been carried out';
  const refusal = cause.endsWith('_TIMEOUT')
    ? new Refusal(504, `Gateway Timeout: Telegram did not answer in time; ${doubt}`)
    : new Refusal(502, `Bad Gateway: the connection to Telegram broke (${cause}); ${doubt}`);
  return { kind: 'cut', cause, ...refusal.toAnswer() };
}

async function collect(response: Dispatcher.ResponseData, route: Route): Promise<Relayed> {
  const status = response.statusCode;
  let bytes = Buffer.from(await response.body.arrayBuffer());
  if (status !== 200) {
    // Proxies put the path into their error pages.
    const hidden = bytes.toString('latin1').replaceAll(route.token, '<token>');
    const encoded = encodeURIComponent(route.token);
    bytes = Buffer.from(hidden.replaceAll(encoded, '<token>'), 'latin1');
  }
  const headers = headersOf(response, route);
  return { kind: 'answered', status, headers, bytes, body: bytes.toString() };
}

/** Carries requests to Telegram as they came, once each. */
export class Upstream {
  private readonly calls: Pool;
  private readonly downloads: Pool;
  private readonly basePath: string;

  constructor(apiRoot: string) {
    const { origin, pathname } = new URL(apiRoot);
    this.basePath = pathname.replace(/\/+$/, '');
    const options = { connectTimeout: 4000, keepAliveTimeout: 30_000 };
    this.calls = new Pool(origin, { ...options, maxResponseSize: MAX_ANSWER_BYTES });
    this.downloads = new Pool(origin, options);
  }

  call(forward: Forward): Promise<Relayed> {
    return this.request(this.calls, forward)
      .then((response) => collect(response, forward.route))
      .catch(failure);
  }

  /** Streams a file to the caller. Anything else is returned. */
  async download(forward: Forward, to: ServerResponse): Promise<HttpAnswer | undefined> {
    try {
      const response = await this.request(this.downloads, forward);
      if (response.statusCode >= 400) return await collect(response, forward.route);
      to.writeHead(response.statusCode, headersOf(response, forward.route));
      await pipeline(response.body, to);
      return undefined;
    } catch (error) {
      return to.headersSent ? undefined : failure(error);
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.calls.destroy(), this.downloads.destroy()]);
  }

  private request(pool: Pool, { request, route, body, timeoutMs, signal }: Forward) {
    const headers = filtered(request.headers, (name) => REQUEST_HEADERS.test(name));
    if (body?.size) headers['content-length'] = String(body.size);
    return pool.request({
      method: request.method ?? 'GET',
      path: this.basePath + route.target,
      headers,
      body: body?.size ? body.open() : undefined,
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
      idempotent: false,
      signal,
    });
  }
}
