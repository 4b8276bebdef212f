import { type BotStatus, messageOf } from '@floodgate/contracts';
import type { Bots } from '../bots.ts';
import type { Directory } from '../directory.ts';
import { SHARED_SPACE } from '../state/keys.ts';
import { within } from '../waiting.ts';
import { LogBacklog, type WindowReport } from './log-backlog.ts';
import { readStoreBacklog, type StoreBacklog } from './store-backlog.ts';
import {
  byPriority,
  type Counts,
  depthOf,
  EMPTY,
  merge,
  noCounts,
  type Queue,
  type Reading,
  readyIn,
  type Survey,
} from './survey.ts';

/** A store or log that takes longer than this to answer counts as down. */
export const PATIENCE_MS = 4000;

/** What the replicas have said of themselves. */
export interface Reports {
  replicas: Survey['replicas'];
  windows: WindowReport;
  counts: Map<string, Counts>;
}

/** Takes surveys. What it cannot read just now stays as it last was, and so goes on ageing. */
export class Surveyor {
  private stored: StoreBacklog[] = [];
  private logged = new Map<string, Queue>();
  private readonly backlogs: LogBacklog[];

  constructor(
    private readonly directory: Directory,
    private readonly bots: Bots,
  ) {
    const { runtime, topics } = directory;
    const lanes = runtime.settings.bots.flatMap(({ id }) => Object.values(topics.lanes(id)));
    const updateLanes = runtime.settings.bots.flatMap((bot) => topics.updateLanes(bot));
    this.backlogs = [
      new LogBacklog(runtime.log, topics.group('sorter'), [topics.updates]),
      new LogBacklog(runtime.log, topics.group('forwarder'), updateLanes),
      new LogBacklog(runtime.log, topics.group('dispatcher'), lanes),
      new LogBacklog(runtime.log, topics.group('router'), [topics.urgentCommands, topics.commands]),
    ];
  }

  /** As of the last survey that reached the store. */
  get statuses(): BotStatus[] {
    return this.stored.map(({ status }) => status);
  }

  /** `reports` is absent when the store is known to be down. It never rejects. */
  async take(reports: Reports | undefined, before: Survey | undefined): Promise<Survey> {
    const { runtime, topics } = this.directory;
    const atMs = Math.floor(runtime.clock.nowMs());
    const [stored, logged] = await Promise.all([
      reports && this.attempt(this.readStore(atMs)),
      this.attempt(this.readLog(reports?.windows ?? {})),
    ]);
    this.stored = stored ?? this.stored;
    this.logged = logged ?? this.logged;
    const survey: Survey = {
      atMs,
      spanMs: Math.max(runtime.settings.surveyEveryMs, atMs - (before?.atMs ?? atMs)),
      storeDownSinceMs: stored ? undefined : (before?.storeDownSinceMs ?? atMs),
      logDownSinceMs: logged ? undefined : (before?.logDownSinceMs ?? atMs),
      replicas: reports?.replicas ?? before?.replicas ?? {},
      commands: {
        urgent: this.queueOf(topics.urgentCommands),
        normal: this.queueOf(topics.commands),
      },
      rejected: reports?.counts.get(SHARED_SPACE)?.dead ?? 0,
      readings: {},
      unsorted: this.queueOf(topics.updates),
      updates: {},
    };
    for (const backlog of this.stored) {
      const { id, state } = backlog.status;
      const reading = this.readingOf(backlog, reports?.counts.get(String(id)) ?? noCounts());
      const { counts } = reading;
      if (backlog.updates) {
        const { parked, trouble } = backlog.updates;
        const lanes = topics.updateLanes(backlog.bot).map((topic) => this.queueOf(topic));
        survey.updates[id] = { ...merge([parked, ...lanes]), trouble };
      }
      // Parked messages wait for their time, unless nothing could send them anyway.
      const free = state === 'sending' && survey.replicas.dispatcher;
      const due = free ? readyIn(reading) : depthOf(reading);
      // One replica may be offline, and its chats stuck, while the others send.
      const moving = counts.finished + counts.sent > 0 && state !== 'offline';
      if (due > 0 && !moving && state !== 'paused') {
        reading.stuckSinceMs = before?.readings[id]?.stuckSinceMs ?? atMs;
      }
      if (depthOf(reading) > 0 || Object.values(counts).some(Boolean))
        survey.readings[id] = reading;
    }
    return survey;
  }

  private readingOf(backlog: StoreBacklog, counts: Counts): Reading {
    const { bot, parked, unreleased, overdue } = backlog;
    const lanes = this.directory.topics.lanes(bot.id);
    const outside = { urgent: EMPTY, normal: overdue, bulk: unreleased };
    return {
      queues: byPriority((it) => merge([this.queueOf(lanes[it]), parked[it], outside[it]])),
      parked: byPriority((it) => parked[it].depth),
      unreleased: unreleased.depth,
      counts,
    };
  }

  private queueOf(topic: string): Queue {
    return this.logged.get(topic) ?? EMPTY;
  }

  private async readStore(nowMs: number): Promise<StoreBacklog[]> {
    const { store, settings } = this.directory.runtime;
    return Promise.all(
      settings.bots.map(async (it) =>
        readStoreBacklog(store, it, await this.bots.status(it), nowMs),
      ),
    );
  }

  private async readLog(windows: WindowReport): Promise<Map<string, Queue>> {
    const measured = await Promise.all(this.backlogs.map((backlog) => backlog.measure(windows)));
    return new Map(measured.flatMap((queues) => [...queues]));
  }

  /** Undefined if the work fails or takes too long. */
  async attempt<T>(work: Promise<T>): Promise<T | undefined> {
    const { clock, logger } = this.directory.runtime;
    let result: T | undefined;
    const outcome = work.then(
      (value) => (result = value),
      (error: unknown) => logger.debug({ cause: messageOf(error) }, 'a survey is incomplete'),
    );
    await within(clock, PATIENCE_MS, outcome);
    return result;
  }
}
