import type { Shard } from '../dispatch/shard.ts';
import { CHUNK } from '../state/audience.ts';
import type { Pass } from '../state/broadcast.ts';
import { LEDGER_PAGE } from '../state/keys.ts';
import type { WritingPlan } from '../state/transactor.ts';
import { type LedgerRow, readLedger } from './ledger-reader.ts';
import type { PassName, Snapshot } from './snapshot.ts';

type Visit = 'skip' | 'later' | 'taken';

/** What one kind of pass does to the recipients that it comes by. */
export interface Visitor {
  name: PassName;
  /** `later` has the recipient visited again in the next round. */
  visit(row: LedgerRow): Visit | Promise<Visit>;
  /** Does for those taken what is harmless when repeated. The rest is written with the cursor. */
  finish(): Promise<WritingPlan>;
}

/**
 * Takes a pass over a broadcast's ledger a little further: until it has taken `room` recipients,
 * or looked at a chunk. Edit, recall and retry are all this. True if it could go on at once.
 */
export async function advancePass(
  shard: Shard,
  snapshot: Snapshot,
  visitor: Visitor,
  room: number,
): Promise<boolean> {
  const { runtime, bot } = shard.sender;
  const { progressCell, controlCell, control } = snapshot;
  const progress = progressCell.value;
  const before = snapshot.pass(visitor.name) as Pass;
  const pass: Pass = { ...before, later: [] };
  const read = (from: number, to: number) => readLedger(runtime.store, bot.id, snapshot, from, to);
  const hasRoom = (): boolean => pass.taken - before.taken < room;
  const visit = async (row: LedgerRow): Promise<void> => {
    const outcome = hasRoom() ? await visitor.visit(row) : 'later';
    if (outcome === 'later') pass.later.push(row.index);
    else if (outcome === 'taken') pass.taken++;
  };

  if (!hasRoom()) return false;
  const again = await Promise.all(before.later.map((index) => read(index, index + 1)));
  for (const row of again.flat()) await visit(row);
  const end = Math.min(control.total, before.cursor + CHUNK);
  while (pass.cursor < end && hasRoom()) {
    for (const row of await read(pass.cursor, Math.min(end, pass.cursor + LEDGER_PAGE))) {
      if (!hasRoom()) break;
      await visit(row);
      pass.cursor++;
    }
  }
  if (pass.cursor === before.cursor && pass.later.length === before.later.length) return false;

  const { guards, writes } = await visitor.finish();
  let tried = false;
  // One try: after a conflict, the next round reads the ledger afresh.
  await shard.step(() => {
    if (tried) return undefined;
    tried = true;
    return {
      fences: [shard.owner, controlCell],
      guards: [progressCell, ...guards],
      writes: [progressCell.set({ ...progress, [visitor.name]: pass }), ...writes],
    };
  });
  return hasRoom() && pass.cursor < control.total;
}
