import { closeSync, fdatasync, openSync, realpathSync } from 'node:fs';
import { InputError, messageOf, UnavailableError } from '@floodgate/contracts';
import type { Clock } from '@floodgate/engine';
import type Sqlite from 'better-sqlite3';
import { isBusy, openLocked } from './lock.ts';

const FORMAT_VERSION = 1;

const SCHEMA = `
  CREATE TABLE state (
    key TEXT NOT NULL, field TEXT NOT NULL, value TEXT NOT NULL, expires_at INTEGER,
    PRIMARY KEY (key, field)
  ) WITHOUT ROWID;
  CREATE INDEX state_expiry ON state (expires_at) WHERE expires_at IS NOT NULL;
  CREATE TABLE topics (name TEXT PRIMARY KEY, next_offset INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE batches (
    topic TEXT NOT NULL, end_offset INTEGER NOT NULL, at INTEGER NOT NULL, records TEXT NOT NULL
  );
  CREATE UNIQUE INDEX batches_position ON batches (topic, end_offset);
  CREATE TABLE commits (
    subscriber TEXT NOT NULL, topic TEXT NOT NULL, offset INTEGER NOT NULL, metadata TEXT,
    PRIMARY KEY (subscriber, topic)
  ) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT_VERSION};
`;

const CHORES_EVERY_MS = 15_000;

export class DatabaseInUseError extends Error {
  override readonly name = 'DatabaseInUseError';
}

interface Job {
  work(): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

function fail(jobs: Job[], error: unknown): void {
  const failure = new UnavailableError(
    `Cannot write to the database (${messageOf(error)}); check that its disk has room`,
  );
  for (const { reject } of jobs) reject(failure);
}

/**
 * One SQLite file with one owner. All that is written in one turn, or while the disk is busy with
 * the commit before, shares a commit.
 */
export class Database {
  readonly sql: Sqlite.Database;
  /** Run now and then, in a transaction. */
  readonly chores: (() => void)[] = [];
  readonly onRollback: (() => void)[] = [];
  private jobs: Job[] = [];
  private readonly runAll: (jobs: Job[]) => unknown[];
  private readonly totalChanges: Sqlite.Statement;
  /** The write-ahead log's descriptor. */
  private readonly wal: number | undefined;
  private syncedChanges: unknown = 0;
  private syncing = false;
  private cancelChores!: () => void;

  constructor(
    path: string,
    readonly clock: Clock,
  ) {
    this.sql = openLocked(path);
    try {
      this.prepareFile(path);
    } catch (error) {
      this.sql.close();
      if (!isBusy(error)) throw error;
      throw new DatabaseInUseError(
        `Another Floodgate process owns ${path}. Stop it, or set another FLOODGATE_DATA_DIR.`,
      );
    }
    this.runAll = this.sql.transaction((jobs: Job[]) => jobs.map(({ work }) => work()));
    this.totalChanges = this.sql.prepare('SELECT total_changes()').pluck();
    // FULL is NORMAL and a sync of the log after each commit. That sync is made here instead, on
    // another thread, because it takes milliseconds in which this one could serve requests.
    this.sql.pragma('synchronous = NORMAL');
    if (!this.sql.memory) this.wal = openSync(`${realpathSync(path)}-wal`, 'r+');
    this.scheduleChores();
  }

  /** Resolves once the work is on disk. */
  write<T>(work: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.jobs.push({ work, resolve, reject } as Job) === 1) this.flushSoon();
    });
  }

  async read<T>(work: () => T): Promise<T> {
    try {
      return work();
    } catch (error) {
      throw new UnavailableError(`Cannot read the database: ${messageOf(error)}`);
    }
  }

  /** Deleted rows linger in free pages and in the write-ahead log. This leaves none of them. */
  async rewrite(): Promise<void> {
    try {
      this.sql.exec('VACUUM');
      this.sql.pragma('wal_checkpoint(TRUNCATE)');
    } catch (error) {
      throw new UnavailableError(`Cannot rewrite the database: ${messageOf(error)}`);
    }
  }

  close(): void {
    this.cancelChores();
    if (!this.sql.open) return;
    this.sql.pragma('synchronous = FULL');
    this.flush(undefined);
    this.sql.close();
    if (this.wal !== undefined && !this.syncing) closeSync(this.wal);
  }

  private prepareFile(path: string): void {
    this.sql.pragma('auto_vacuum = INCREMENTAL');
    this.sql.pragma('journal_mode = WAL');
    // A power cut must not take back a "sent", or the message would go out again unflagged.
    this.sql.pragma('synchronous = FULL');
    this.sql.pragma('journal_size_limit = 16777216');
    const migrate = this.sql.transaction(() => {
      const version = this.sql.pragma('user_version', { simple: true }) as number;
      if (version === 0) this.sql.exec(SCHEMA);
      if (version <= FORMAT_VERSION) return;
      const problem = `has format ${version}, and this release reads format ${FORMAT_VERSION}`;
      throw new InputError(path, problem, 'Upgrade Floodgate');
    });
    migrate.exclusive();
  }

  private flushSoon(): void {
    if (!this.syncing) this.clock.soon(() => this.syncing || this.flush(this.wal));
  }

  private flush(wal: number | undefined): void {
    const jobs = this.jobs;
    if (jobs.length === 0) return;
    this.jobs = [];
    try {
      const results = this.runAll(jobs);
      const succeed = (): void => jobs.forEach(({ resolve }, index) => resolve(results[index]));
      if (wal === undefined) succeed();
      else this.sync(wal, (error) => (error ? fail(jobs, error) : succeed()));
    } catch (error) {
      for (const undo of this.onRollback) undo();
      fail(jobs, error);
    }
  }

  private sync(wal: number, done: (error?: Error | null) => void): void {
    const changes = this.totalChanges.get();
    if (changes === this.syncedChanges) return done();
    this.syncing = true;
    fdatasync(wal, (error) => {
      if (!error) this.syncedChanges = changes;
      done(error);
      // A turn later, so that what the callers write next shares the commit with what has waited.
      this.clock.soon(() => {
        this.syncing = false;
        this.flushSoon();
        if (!this.sql.open) closeSync(wal);
      });
    });
  }

  private scheduleChores(): void {
    this.cancelChores = this.clock.after(CHORES_EVERY_MS, () => {
      this.scheduleChores();
      this.write(() => {
        for (const chore of this.chores) chore();
        this.sql.pragma('incremental_vacuum(20000)');
      })
        // The files give their room back only now, and an idle database would never get there.
        .then(() => this.sql.pragma('wal_checkpoint(TRUNCATE)'))
        .catch(() => undefined);
    });
  }
}
