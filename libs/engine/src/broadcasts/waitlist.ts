import { type BroadcastStatus, InputError, LIMITS } from '@floodgate/contracts';
import type { Directory } from '../directory.ts';
import type { Command } from '../intake/commands.ts';
import { Rejections } from '../intake/rejections.ts';
import type { BroadcastControl } from '../state/broadcast.ts';
import { Cell, json } from '../state/cell.ts';
import { keys, SHARED_SPACE } from '../state/keys.ts';
import { Snapshot } from './snapshot.ts';
import { statusOf } from './status.ts';

export type StartingState = Exclude<BroadcastControl['state'], 'completed'>;

/** A broadcast command that came before the last part of its audience. */
export interface Waiting {
  id: string;
  bot: string;
  audience: string;
  command: Command;
  sinceMs: number;
  /** What actions have made of it meanwhile. */
  state: StartingState;
}

const MAX_WAITING = 200;
const codec = json<Waiting>();
/** By bot too, as a broadcast's id is. No bot's name has a space. */
const cellOf = ({ bot, id }: Waiting) => new Cell(keys.waitingBroadcasts, `${bot} ${id}`, codec);

/** Keeps such commands in the store, so that they hold up nothing behind them. */
export class Waitlist {
  constructor(private readonly directory: Directory) {}

  async all(): Promise<Waiting[]> {
    const map = await this.directory.runtime.store.readMap(SHARED_SPACE, keys.waitingBroadcasts);
    return Object.values(map).flatMap((raw) => codec.decode(raw) ?? []);
  }

  async find(id: string, bot: string | undefined): Promise<Waiting | undefined> {
    const named = (await this.all()).filter((one) => one.id === id);
    return this.directory.findOne('broadcast', bot, async ({ name }) =>
      named.find((one) => one.bot === name),
    );
  }

  async add(waiting: Waiting): Promise<void> {
    const all = await this.all();
    const known = all.find(({ id, bot }) => id === waiting.id && bot === waiting.bot);
    if (known?.command.text === waiting.command.text) return;
    if (known) {
      const problem = 'is already used for a broadcast that waits for its audience';
      throw new InputError('id', problem, 'Use a new id for a new broadcast', 'conflict');
    }
    if (all.length >= MAX_WAITING) {
      const problem = `is not complete, and ${MAX_WAITING} broadcasts are waiting already`;
      throw new InputError('audience', problem, 'Send its parts first', 'too_large');
    }
    const cell = cellOf(waiting);
    await this.directory
      .store(SHARED_SPACE)
      .run(() => (cell.exists ? undefined : { guards: [cell], writes: [cell.set(waiting)] }));
  }

  /** Replaces or removes it. Returns what it was just before, or undefined if it was gone. */
  async change(waiting: Waiting, to: (now: Waiting) => Waiting | undefined) {
    const cell = cellOf(waiting);
    const store = this.directory.store(SHARED_SPACE);
    let before: Waiting | undefined;
    await store.refresh(cell);
    await store.run(() => {
      before = cell.value;
      return before && { guards: [cell], writes: [cell.set(to(before))] };
    });
    return before;
  }

  async reject(waiting: Waiting, reason: string): Promise<void> {
    await new Rejections(this.directory).reject({ command: waiting.command, reason });
    await this.change(waiting, () => undefined);
  }

  async rejectOverdue(): Promise<void> {
    const { assemblyHours } = LIMITS;
    const beforeMs = this.directory.runtime.clock.nowMs() - assemblyHours * 3_600_000;
    const reason = `audience: was not complete after ${assemblyHours} hours. Check its name, and send all its parts.`;
    for (const waiting of await this.all()) {
      if (waiting.sinceMs < beforeMs) await this.reject(waiting, reason);
    }
  }

  async status({ id, bot, audience, sinceMs, state }: Waiting): Promise<BroadcastStatus> {
    const control = {
      audience,
      total: 0,
      createdAtMs: sinceMs,
      endedAtMs: state === 'cancelled' ? sinceMs : undefined,
      state: state === 'running' ? 'scheduled' : state,
      reason: 'waiting for the parts of its audience',
    };
    const snapshot = new Snapshot(id, { control: JSON.stringify(control) });
    const branch = { bot: this.directory.bot(bot), snapshot };
    return { ...(await statusOf(this.directory.runtime, [branch])), eta_seconds: null };
  }
}
