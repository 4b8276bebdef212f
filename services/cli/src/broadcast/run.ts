import { basename } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { RefusedError } from '@floodgate/client';
import {
  type AudienceSummary,
  type BroadcastInput,
  type BroadcastPreview,
  type BroadcastStatus,
  InputError,
  type Receipt,
} from '@floodgate/contracts';
import { type FileOptions, uploadOf } from '../audience-file.ts';
import { type CommonOptions, inSession } from '../operate.ts';
import { number, plural, print, tell } from '../output.ts';
import { awaitReceipt, describeReceipt } from '../receipts.ts';
import type { Session } from '../session.ts';
import { stopSignal } from '../signals.ts';
import { type BroadcastContentOptions, contentOf } from './content.ts';
import {
  describeAudience,
  describeBroadcast,
  describePreview,
  describeWarnings,
} from './describe.ts';
import { follow } from './follow.ts';
import { pacingOf, type PacingOptions } from './pacing-options.ts';

export interface BroadcastOptions
  extends BroadcastContentOptions, FileOptions, PacingOptions, CommonOptions {
  id?: string;
  amend?: boolean;
  testTo?: string;
  dryRun?: boolean;
  sandbox?: boolean;
  yes?: boolean;
  wait: boolean;
}

type Request = BroadcastInput & { id: string; bot: string | undefined };

const refusal = (error: unknown, status: number) =>
  error instanceof RefusedError && error.problem.status === status ? error.problem : undefined;

async function upload(
  { client }: Session,
  file: string,
  options: FileOptions,
): Promise<AudienceSummary> {
  const { body, query } = await uploadOf(file, options);
  const audience = await client.audiences.upload(body, query);
  tell(describeAudience(file, audience));
  if (audience.total > 0) return audience;
  throw new InputError(file, 'holds no usable chat id', 'Check the rows above, or --id-column');
}

async function confirm(preview: BroadcastPreview): Promise<void> {
  tell(describePreview(preview));
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reached = preview.total - preview.suppressed - preview.problem_count;
  const question = `Send to ${plural(reached, 'recipient')}? [y/N] `;
  const answer = await terminal.question(question).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was sent.');
}

async function sendProof(
  session: Session,
  request: Request,
  bot: string,
  options: BroadcastOptions,
) {
  const signal = stopSignal();
  const receipts: Receipt[] = [];
  for (const id of await session.client.broadcasts.test(request, options.testTo ?? '')) {
    receipts.push(await awaitReceipt(session, id, bot, signal));
  }
  print(options, { receipts }, () => receipts.map(describeReceipt).join('\n'));
  if (receipts.some(({ status }) => status !== 'sent')) process.exitCode = 1;
}

/** Makes sure that the request is the earlier run's, or amends that run if asked to. */
async function rejoin(
  { client }: Session,
  request: Request,
  earlier: BroadcastStatus,
  amend: boolean,
) {
  const { id, bot, method, params, variant_by, variants, messages } = request;
  try {
    await client.broadcasts.start(request);
  } catch (error) {
    const conflict = refusal(error, 409);
    if (!conflict) throw error;
    const amendable = conflict.field === 'params' && !earlier.ended_at;
    if (amendable && amend)
      return void (await client.broadcasts.amend(
        id,
        { method, params, variant_by, variants, messages },
        bot,
      ));
    const changed = conflict.field === 'params' ? 'content' : 'recipients or options';
    throw new InputError(
      '--id',
      `the broadcast "${id}" is ${earlier.ended_at ? `already ${earlier.state}` : 'unfinished'}, with other ${changed}`,
      `${amendable ? 'Add --amend to send this to those who are left, or give' : 'Give'} a new --id to send to everyone`,
    );
  }
}

async function run(session: Session, file: string, options: BroadcastOptions): Promise<void> {
  const { broadcasts } = session.client;
  const pacing = pacingOf(options);
  // By name alone: a list that was moved or exported again must not count as a new run by itself.
  const id = options.id ?? basename(file).slice(-100);
  const content = await contentOf(session.client, options);
  const audience = await upload(session, file, options);
  // Rows that name their own bot need no other.
  const isNamed = audience.columns.includes('bot') && !options.bot;
  const bot = isNamed ? undefined : await session.botName(options.bot);
  const request = { id, bot, audience: audience.id, ...pacing, ...content };
  const preview = await broadcasts.preview(request);
  describeWarnings(preview).forEach(tell);
  if (options.dryRun)
    return print(options, { ...preview, audience }, () => describePreview(preview));
  if (options.testTo) return sendProof(session, request, preview.bot, options);

  let status = await broadcasts.get(id, bot).catch((error: unknown) => {
    if (!refusal(error, 404)) throw error;
  });
  if (status) await rejoin(session, request, status, !!options.amend);
  if (status?.ended_at) {
    tell(
      `It has already been ${status.state}, so nothing is sent. To send again, give a new --id.`,
    );
  } else {
    if (status) tell(`Resuming, with ${number(status.counts.pending)} to go.`);
    else if (process.stdin.isTTY && !options.yes && !options.sandbox) await confirm(preview);
    const signal = stopSignal();
    await (status ? broadcasts.resume(id, bot) : broadcasts.start(request));
    if (!options.wait) {
      const left = await broadcasts.get(id, bot);
      tell('It is stored, and is sent while `floodgate serve` runs.');
      return print(options, { ...left, audience_file: audience }, () => describeBroadcast(left));
    }
    session.deliver();
    status = await follow(session, request, signal);
    if (status.state === 'paused' && !options.sandbox) tell('The same command resumes it.');
    if (signal.aborted) process.exitCode = 130;
  }
  const final = status;
  print(options, { ...final, audience_file: audience }, () => describeBroadcast(final));
  const { failed, unknown, expired } = final.counts;
  if (final.state !== 'completed' || failed + unknown + expired > 0) process.exitCode ??= 1;
}

export async function runBroadcast(file: string, options: BroadcastOptions): Promise<void> {
  if (!options.sandbox) return inSession((session) => run(session, file, options));
  const { rehearse } = await import('./rehearsal.ts');
  return rehearse(file, options, (env) => inSession((session) => run(session, file, options), env));
}
