import { PRIORITIES } from '@floodgate/contracts';
import { reopen } from '../broadcasts/reopen.ts';
import type { Directory } from '../directory.ts';
import type { Commands } from '../intake/commands.ts';
import { appendByKey, encodeRecord, type MessageRecord, type RecipientRecord } from '../records.ts';
import type { BotSettings } from '../runtime.ts';
import { controlCell } from '../state/broadcast.ts';
import { claimCell } from '../state/claim.ts';
import { messageEntry, nextRun, recipientEntry } from '../state/entry.ts';
import { keys } from '../state/keys.ts';
import { type Filed, removeLetter } from './letter-store.ts';
import type { Letter } from './letter.ts';

/** Why a letter was not replayed, or undefined if it was. */
type Obstacle = string | undefined;

/** Starts a new run of each dead letter, in the order given. Repeating it repeats no message. */
export class Replay {
  constructor(
    private readonly directory: Directory,
    private readonly commands: Commands,
  ) {}

  async run(bot: BotSettings | undefined, items: Filed[]): Promise<Obstacle[]> {
    const { directory } = this;
    const obstacles: Obstacle[] = [];
    if (bot) {
      obstacles.push(...(await Promise.all(items.map((item) => this.reopen(bot, item)))));
      const reopened = items.filter((_, index) => !obstacles[index]);
      await this.append(items[0]?.space ?? bot.id, reopened);
      directory.nudgePlanner(bot);
    } else {
      for (const { letter } of items) obstacles.push(await this.runCommand(letter));
    }
    const done = items.filter((_, index) => !obstacles[index]);
    await Promise.all(done.map((item) => removeLetter(directory, item)));
    return obstacles;
  }

  private async runCommand(letter: Letter | undefined): Promise<Obstacle> {
    if (letter?.kind !== 'command' || !letter.whole || letter.text === undefined) {
      return 'its text was not kept whole';
    }
    const { text, id: sourceId, urgent, atMs, trace } = letter;
    const [refusal] = await this.commands.run([{ text, sourceId, urgent, atMs, trace }]);
    return refusal && `it is still invalid (${refusal.reason})`;
  }

  private async reopen(bot: BotSettings, { space, letter }: Filed): Promise<Obstacle> {
    if (!letter || letter.kind === 'command') return 'it is no longer there';
    const { record } = letter;
    return record.type === 'message'
      ? this.reopenMessage(space, record)
      : this.reopenRecipient(bot, record);
  }

  private async reopenMessage(space: string, record: MessageRecord): Promise<Obstacle> {
    if (record.sensitive) return 'it is sensitive, so its content was not kept';
    const [claim, entry] = [claimCell(record.id), messageEntry(record.id)];
    await this.directory.store(space).run(() => {
      const forgotten = !entry.exists && !claim.exists;
      if (!forgotten && (entry.value.status !== 'failed' || entry.value.run > record.run)) {
        return undefined;
      }
      const fresh = { digest: '', chatId: record.chat_id, metadata: record.metadata };
      return {
        guards: [claim, entry],
        writes: [entry.set(nextRun(entry.value, record.run + 1)), claim.set(claim.value ?? fresh)],
      };
    });
    return entry.value.run > record.run ? undefined : 'its id now belongs to another message';
  }

  private async reopenRecipient(bot: BotSettings, record: RecipientRecord): Promise<Obstacle> {
    const { broadcast_id: id, index, nonce, run } = record;
    const [control, entry] = [controlCell(id), recipientEntry(id, index)];
    const store = this.directory.store(bot.id);
    await store.refresh(control, entry);
    await store.run(() => {
      const broadcast = control.value;
      if (broadcast?.nonce !== nonce || broadcast.remainder) return undefined;
      if ((broadcast.expiresAtMs ?? Infinity) <= this.directory.runtime.clock.nowMs())
        return undefined;
      if (entry.value.status !== 'failed' || entry.value.run > run) return undefined;
      const writes = reopen(id, index, entry);
      writes.push(['insert', keys.activeBroadcasts, id]);
      if (broadcast.endedAtMs) {
        writes.push(control.set({ ...broadcast, state: 'running', endedAtMs: undefined }));
      }
      return { guards: [control, entry], writes };
    });
    return entry.value.run > run
      ? undefined
      : 'its broadcast is cancelled, recalled, expired or deleted';
  }

  /** Recipients need no record here: the planner releases them. */
  private async append(space: string, items: Filed[]): Promise<void> {
    const { runtime, topics } = this.directory;
    for (const priority of PRIORITIES) {
      const records = items.flatMap(({ letter }) => {
        const record = letter && 'record' in letter ? letter.record : undefined;
        if (record?.type !== 'message' || record.priority !== priority) return [];
        return [encodeRecord(record.chat_id, { ...record, run: record.run + 1 }, letter?.trace)];
      });
      await appendByKey(runtime.log, topics.lanes(space)[priority], records);
    }
  }
}
