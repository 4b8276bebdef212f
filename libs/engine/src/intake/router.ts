import { partitionName } from '@floodgate/contracts';
import { SerialConsumer } from '../consume/serial-consumer.ts';
import type { Directory } from '../directory.ts';
import type { Partition } from '../ports/log.ts';
import { keys, SHARED_SPACE } from '../state/keys.ts';
import type { Commands } from './commands.ts';
import type { Rejections } from './rejections.ts';

const BATCH = 1000;
const NOTE_EVERY_MS = 60_000;
const GARBLED = 'command: is not UTF-8 text. Produce plain JSON in UTF-8.';

/** Reads the commands topics, which foreign producers write with any partitioner. */
export function startRouter(
  directory: Directory,
  commands: Commands,
  rejections: Rejections,
): SerialConsumer {
  const { runtime, topics } = directory;
  const store = directory.store(SHARED_SPACE);
  const notedAtMs = new Map<string, number>();

  /** While a command can be read again, the ledger must not forget what came of it. */
  const note = (at: Partition, atMs: number | undefined): Promise<unknown> =>
    store.write(['set', keys.routing, partitionName(at), atMs ? String(Math.floor(atMs)) : '']);

  return new SerialConsumer(runtime, {
    group: topics.group('router'),
    topics: [topics.urgentCommands, topics.commands],
    trim: true,
    async handle(from, records, _term, uncommittedSinceMs) {
      const noted = notedAtMs.get(partitionName(from));
      if (noted === undefined || uncommittedSinceMs - noted > NOTE_EVERY_MS) {
        await note(from, uncommittedSinceMs);
        notedAtMs.set(partitionName(from), uncommittedSinceMs);
      }
      const batch = records.slice(0, BATCH);
      const read = (garbled: boolean) =>
        batch
          .filter((record) => !!record.garbled === garbled)
          .map((record) => rejections.commandOf(from, record));
      const refusals = await commands.run(read(false));
      await Promise.all([
        ...refusals.map((refusal) => rejections.reject(refusal)),
        ...read(true).map((command) => rejections.reject({ command, reason: GARBLED }, false)),
      ]);
      return batch.length;
    },
    onCaughtUp(at) {
      notedAtMs.delete(partitionName(at));
      note(at, undefined).catch(() => undefined);
    },
  });
}
