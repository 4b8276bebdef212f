import type { Batch, Step } from '@floodgate/engine';

type Packed = (string | number)[];

function packStep(packed: Packed, { fences, guards, writes, slot }: Step): void {
  packed.push(fences.length, guards.length, slot ? 3 : 0, writes.length);
  for (const fence of fences) packed.push(fence);
  for (const guard of guards) packed.push(guard[0], guard[1], guard[2]);
  if (slot) packed.push(slot[0], slot[1], slot[2]);
  for (const write of writes) {
    // Lua would take long to turn a time to live into text.
    const last = write[0] === 'lease' ? String(write[3]) : write[3];
    packed.push(write[0], write[1], write[2] ?? '', last ?? '');
  }
}

/**
 * A batch as the script reads it. The steps, gate first, are one flat list, because each nested
 * list costs Redis a table: four counts, then the fences, guards, slot and writes.
 */
export function pack({ gate, fences, steps, pace }: Batch): string {
  const packed: Packed = [];
  if (gate) packStep(packed, gate);
  for (const step of steps) packStep(packed, step);
  return JSON.stringify({ gated: !!gate, fences, pace, packed });
}
