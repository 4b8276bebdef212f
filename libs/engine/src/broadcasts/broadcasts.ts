import {
  type BroadcastPreview,
  type BroadcastStatus,
  InputError,
  parseBroadcast,
  type ReportQuery,
} from '@floodgate/contracts';
import type { Bots } from '../bots.ts';
import { digestOf } from '../digest.ts';
import { type Directory, notFound } from '../directory.ts';
import type { Trace } from '../records.ts';
import { randomToken } from '../runtime.ts';
import { readChunk } from '../state/audience.ts';
import { type BroadcastControl, contentCell, controlCell } from '../state/broadcast.ts';
import { keys, ranked, restOf } from '../state/keys.ts';
import { inTurns } from '../waiting.ts';
import { Assemblies } from './assembly.ts';
import type { Audiences } from './audiences.ts';
import { allot, type Branches, findBranches } from './branches.ts';
import { pacingFor } from './pacing.ts';
import { checkContent, checkMedia } from './preflight.ts';
import { Previewer } from './preview.ts';
import { asCsv, asNdjson } from './report-format.ts';
import { reportRows } from './report.ts';
import { statusOf } from './status.ts';
import { type StartingState, Waitlist } from './waitlist.ts';

export const audienceUser = (botId: string, id: string): string => `${botId}:${id}`;

/** A repeat may carry the content as it was first given, or as it has been amended since. */
function checkRepeat(first: BroadcastControl, repeat: BroadcastControl): void {
  const sameFrame = first.frameDigest === repeat.frameDigest;
  if (first.digest === repeat.digest) return;
  if (sameFrame && first.contentDigest === repeat.contentDigest) return;
  throw new InputError(
    sameFrame ? 'params' : 'id',
    sameFrame
      ? 'differs from the content of the broadcast that already has this id'
      : 'is already used for a broadcast with other recipients or options',
    'Use a new id for a new broadcast',
    'conflict',
  );
}

/** Starts broadcasts, and answers for their status. */
export class Broadcasts {
  readonly assemblies: Assemblies;
  readonly waitlist: Waitlist;

  constructor(
    private readonly directory: Directory,
    private readonly audiences: Audiences,
    private readonly bots: Bots,
  ) {
    this.assemblies = new Assemblies(directory, audiences);
    this.waitlist = new Waitlist(directory);
  }

  /** Returns its id. Repeating a request with the same id starts nothing that has been started. */
  async create(
    input: unknown,
    trace: Trace,
    defaultId?: string,
    state: StartingState = 'running',
  ): Promise<string> {
    const { directory, audiences } = this;
    const { runtime } = directory;
    const { request, audienceId, audience, branches } = await this.prepare(input);
    const id = request.id ?? defaultId ?? directory.newId();
    const { messages, ...frame } = request;
    // Not the branches' own digests, which an erasure changes.
    const senders = [audience.bots && request.bot, ...branches.map(({ bot }) => bot.id)];
    const frameDigest = digestOf({ ...frame, id, bot: senders, audience: audience.digest });
    const contentDigest = digestOf(messages);
    const createdAtMs = Math.floor(runtime.clock.nowMs());
    const planned = branches.map(({ bot, pacing, ...branch }) => {
      const control: BroadcastControl = {
        nonce: randomToken(runtime),
        state,
        ...(state === 'cancelled' && { remainder: state, endedAtMs: createdAtMs }),
        revision: 0,
        audience: branch.audienceId,
        total: branch.audience.total,
        whole: audience.bots && { digest: frameDigest, audience: audienceId },
        digest: digestOf([frameDigest, contentDigest]),
        frameDigest,
        contentDigest,
        createdAtMs,
        sendAtMs: request.send_at,
        expiresAtMs: request.expires_at,
        onDoubt: request.on_doubt,
        ...pacing,
        trace:
          runtime.observer.spans?.broadcast(bot.name, id, branch.audience.total, trace) ?? trace,
      };
      return { bot, control, stored: controlCell(id), store: directory.store(bot.id) };
    });

    // No branch starts if another would clash.
    for (const { control, stored, store } of planned) {
      await store.refresh(stored);
      checkRepeat(stored.value ?? control, control);
    }
    for (const { bot, control, stored, store } of planned) {
      await audiences.use(control.audience, audienceUser(bot.id, id));
      await store.run(() =>
        stored.exists
          ? undefined
          : {
              guards: [stored],
              writes: [
                stored.set(control),
                contentCell(id).set({ revision: 0, messages }),
                ['insert', keys.broadcasts, ranked(createdAtMs, id)],
                ['insert', keys.activeBroadcasts, id],
              ],
            },
      );
      checkRepeat(stored.value ?? control, control);
      directory.nudgePlanner(bot);
    }
    return id;
  }

  async preview(input: unknown): Promise<BroadcastPreview> {
    const { request, branches } = await this.prepare(input);
    const previewer = new Previewer(this.directory, request.messages, request.send_at);
    for (const branch of branches) {
      await previewer.add(branch, (await this.bots.status(branch.bot)).current_rate);
    }
    return previewer.result;
  }

  private async prepare(input: unknown) {
    const { directory, audiences } = this;
    const { clock, store } = directory.runtime;
    const { recipients, ...request } = parseBroadcast(input, clock.nowMs());
    if (request.bot !== undefined) directory.bot(request.bot);
    await checkMedia(directory, request.messages, request.send_at);
    const audienceId = request.audience
      ? await this.assemblies.idOf(request.audience)
      : (await audiences.import([recipients ?? []])).id;
    const audience = await audiences.get(audienceId);
    const allotments = await allot(directory, audiences, { audienceId, audience }, request.bot);
    const everyone = allotments.reduce((sum, one) => sum + one.audience.total, 0);
    const branches = [];
    for (const one of allotments) {
      const sample = await readChunk(store, one.audienceId, 0);
      checkContent(one.bot, request.messages, one.audience.columns, sample);
      branches.push({ ...one, pacing: await pacingFor(directory.runtime, request, one, everyone) });
    }
    return { request, audienceId, audience, branches };
  }

  async hasAudience(name: string): Promise<boolean> {
    return this.audiences.has(await this.assemblies.idOf(name));
  }

  async find(id: string, botName: string | undefined): Promise<Branches> {
    const branches = await findBranches(this.directory, id, botName);
    if (branches) return branches;
    if (!(await this.waitlist.find(id, botName))) throw notFound('broadcast');
    const problem = 'names a broadcast that still waits for the parts of its audience';
    throw new InputError('id', problem, 'Send them first', 'conflict');
  }

  async status(id: string, botName: string | undefined): Promise<BroadcastStatus> {
    // One that stops waiting meanwhile is created before it leaves the waitlist.
    const found = await findBranches(this.directory, id, botName);
    const waiting = !found && (await this.waitlist.find(id, botName));
    if (waiting) return this.waitlist.status(waiting);
    return this.describe(found ?? (await this.find(id, botName)));
  }

  /** The newest first. */
  async list(botName: string | undefined, limit: number): Promise<BroadcastStatus[]> {
    const { directory, waitlist } = this;
    const { store } = directory.runtime;
    const lists = await Promise.all(
      directory.bots(botName).map(async (bot) => {
        const members = await store.range(bot.id, keys.broadcasts, { limit, reverse: true });
        return members.map((member) => ({ bot, member }));
      }),
    );
    const names = directory.bots(botName).map(({ name }) => name);
    const waiting = (await waitlist.all()).filter(({ bot }) => names.includes(bot));
    const statuses = await Promise.all(waiting.map((one) => waitlist.status(one)));
    const listed = new Set<string>();
    for (const { bot, member } of lists.flat().sort((a, b) => (a.member < b.member ? 1 : -1))) {
      const id = restOf(member);
      if (statuses.length >= limit || listed.has(`${bot.id} ${id}`)) continue;
      const branches = await findBranches(directory, id, bot.name);
      for (const branch of branches ?? []) listed.add(`${branch.bot.id} ${id}`);
      if (branches) statuses.push(await this.describe(branches));
    }
    return statuses.slice(0, limit);
  }

  /** One row per recipient, as pieces of text. */
  async report(id: string, { bot, format, status }: ReportQuery): Promise<AsyncIterable<string>> {
    const branches = await this.find(id, bot);
    const { clock, store } = this.directory.runtime;
    const rows = inTurns(clock, reportRows(store, branches, status));
    if (format === 'ndjson') return asNdjson(rows);
    const audiences = await Promise.all(
      branches.map(({ snapshot }) => this.audiences.get(snapshot.control.audience)),
    );
    return asCsv(rows, [...new Set(audiences.flatMap(({ columns }) => columns))]);
  }

  private async describe(branches: Branches): Promise<BroadcastStatus> {
    const holds = await Promise.all(
      branches.map(async ({ bot, snapshot }) =>
        snapshot.control.state === 'running' ? (await this.bots.status(bot)).reason : null,
      ),
    );
    return statusOf(this.directory.runtime, branches, holds);
  }
}
