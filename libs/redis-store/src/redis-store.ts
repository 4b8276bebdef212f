import { messageOf, UnavailableError } from '@floodgate/contracts';
import type { Address, Batch, BatchResult, Range, StepResult, Store } from '@floodgate/engine';
import type { Cluster, Redis } from 'ioredis';
import { APPLY_SCRIPT } from './apply-script.ts';
import { pack } from './pack.ts';

type Conflict = [false, ...string[]];
type Wire = number | [at: number, used: number, total: number] | Conflict;

/** Lua writes an empty list as `{}`. */
interface Reply {
  now: number;
  gated?: Conflict;
  fences: string[] | object;
  steps: Wire[] | object;
}

const APPLIED: StepResult = { kind: 'applied' };
const listOf = <T>(value: T[] | object): T[] => (Array.isArray(value) ? value : []);

function resultOf(wire: Wire): StepResult {
  if (typeof wire === 'number') return wire === 0 ? APPLIED : { kind: 'refused', retryAtMs: wire };
  if (wire[0] === false) return { kind: 'conflict', found: wire.slice(1) as string[] };
  return { kind: 'granted', atMs: wire[0], used: wire[1], total: wire[2] };
}

/** A script, because its key takes it to the one node of a cluster that holds the space. */
const SCAN_SCRIPT = "return redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 2000)";

const READ_SCRIPT = `#!lua flags=no-writes
local values = {}
for i, at in ipairs(cjson.decode(ARGV[2])) do
  local key = ARGV[1] .. at[1]
  if at[2] == '' then values[i] = redis.call('GET', key) or ''
  else values[i] = redis.call('HGET', key, at[2]) or '' end
end
return cjson.encode(values)`;

/**
 * A cluster refuses a script with a missing key while the slot is moving. It would otherwise run on
 * one of the two nodes, and see half of the space.
 */
const absentIn = (base: string): string => `${base}never-written`;

interface Scripts {
  readValues(window: string, absent: string, prefix: string, addresses: string): Promise<string>;
  applyBatch(window: string, absent: string, prefix: string, batch: string): Promise<string>;
}

export class RedisStore implements Store {
  /** How far Redis's clock is ahead of this machine's. */
  clockOffsetMs = 0;

  constructor(
    private readonly redis: Redis | Cluster,
    private readonly prefix: string,
  ) {
    redis.defineCommand('applyBatch', { numberOfKeys: 2, lua: APPLY_SCRIPT });
    redis.defineCommand('readValues', { numberOfKeys: 2, lua: READ_SCRIPT });
  }

  async read(space: string, addresses: readonly Address[]): Promise<string[]> {
    const base = this.baseOf(space);
    const json = JSON.stringify(addresses);
    const reading = this.gathering().readValues(`${base}window`, absentIn(base), base, json);
    return listOf(JSON.parse(await reach(reading)));
  }

  readMap(space: string, key: string): Promise<Record<string, string>> {
    return reach(this.redis.hgetall(this.baseOf(space) + key));
  }

  range(space: string, key: string, { from, to, limit, reverse }: Range): Promise<string[]> {
    const name = this.baseOf(space) + key;
    const [min, max] = [from === undefined ? '-' : `[${from}`, to === undefined ? '+' : `(${to}`];
    return reach(
      reverse
        ? this.redis.zrevrangebylex(name, max, min, 'LIMIT', 0, limit)
        : this.redis.zrangebylex(name, min, max, 'LIMIT', 0, limit),
    );
  }

  async scan(space: string, prefix: string, cursor = '0') {
    const base = this.baseOf(space);
    const pattern = `${(base + prefix).replace(/[*?[\]\\]/g, '\\$&')}*`;
    const reply = await reach(this.redis.eval(SCAN_SCRIPT, 1, `${base}window`, cursor, pattern));
    const [next, found] = reply as [string, string[]];
    const keys = found.map((key) => key.slice(base.length));
    return next === '0' ? { keys } : { keys, next };
  }

  async apply(space: string, batch: Batch): Promise<BatchResult> {
    const base = this.baseOf(space);
    const sentAtMs = Date.now();
    const scripts = this.gathering();
    const window = `${base}window${batch.pace?.window ?? ''}`;
    const text = await reach(scripts.applyBatch(window, absentIn(base), base, pack(batch)));
    const reply = JSON.parse(text) as Reply;
    // Redis read its clock between these two moments. Move ours only as far as that demands.
    const [least, most] = [reply.now - Date.now(), reply.now - sentAtMs];
    this.clockOffsetMs = Math.min(most, Math.max(least, this.clockOffsetMs));

    if (reply.gated) return { kind: 'gated', found: reply.gated.slice(1) as string[] };
    return { kind: 'done', fences: listOf(reply.fences), steps: listOf(reply.steps).map(resultOf) };
  }

  async close(): Promise<void> {
    this.redis.disconnect();
  }

  /** What is sent in this task shares one write. A cluster has no one socket to hold back. */
  private gathering(): Scripts {
    const stream = 'stream' in this.redis ? this.redis.stream : undefined;
    if (stream && !stream.writableCorked) {
      stream.cork();
      process.nextTick(() => stream.uncork());
    }
    return this.redis as unknown as Scripts;
  }

  /** The braces are a hash tag: in a cluster, all of one space lives on one shard. */
  private baseOf(space: string): string {
    return `${this.prefix}:{${space}}:`;
  }
}

/** ioredis says "no connection" by naming whichever of its options kept the command from waiting. */
function unavailable(error: unknown): UnavailableError {
  const cause = messageOf(error).replace(/.*(enableOfflineQueue|maxRetriesPer).*/, 'no connection');
  return new UnavailableError(`Redis is unavailable: ${cause}`);
}

const reach = <T>(command: Promise<T>): Promise<T> =>
  command.catch((error: unknown) => {
    throw unavailable(error);
  });
