/**
 * A key holds one value (field ''), a map of fields, or an ordered set of strings.
 * The value '' means absent everywhere, and setting it removes.
 */
export type Address = readonly [key: string, field: string];

export type Guard = readonly [key: string, field: string, expected: string];

/** A value set to expire sooner than this may be lost by a restart. */
export const VOLATILE_TTL_MS = 2500;

export type Write =
  | readonly [op: 'set', key: string, field: string, value: string]
  | readonly [op: 'lease', key: string, value: string, ttlMs: number]
  | readonly [op: 'add', key: string, field: string, amount: number]
  | readonly [op: 'insert' | 'remove', key: string, member: string]
  | readonly [op: 'clear', key: string];

/** One for each priority, and one for the gateway's replies. */
export const SLOT_LANES = 4;

/** Asks the sliding window for a slot at most `horizonMs` ahead. */
export type SlotRequest = readonly [lane: number, weight: number, horizonMs: number];

/** Its writes happen only if its fences and guards hold, and its slot is granted. */
export interface Step {
  /** Positions in `Batch.fences`. */
  fences: number[];
  guards: Guard[];
  writes: readonly Write[];
  slot?: SlotRequest | undefined;
}

/** The shape of the sliding window. It travels with each batch, so the store holds no policy. */
export interface Pace {
  /** Names a further window of the same space. */
  window?: string;
  /** At most `limit` of weight in any `spanMs`, and `intervalMs` between slots for each unit. */
  limit: number;
  spanMs: number;
  intervalMs: number;
  /** How much of a late request's lost time the next slots may win back. */
  catchUpMs: number;
  /** A lane passed over by this much weight may look `floorHorizonMs` ahead. */
  floorEvery: number;
  floorHorizonMs: number;
  /** A slot this near was within every lane's reach, so none has been passed over. */
  nearMs: number;
  /** Weight that went out without a slot, or after it. It counts in the window from now. */
  extraWeight: number;
}

export interface Batch {
  /** If this step conflicts, nothing else is tried. */
  gate?: Step | undefined;
  /** Guards that many steps share. They are read once, before any step. */
  fences: Guard[];
  steps: Step[];
  /** Needed when a step asks for a slot. */
  pace?: Pace | undefined;
}

export interface Grant {
  kind: 'granted';
  atMs: number;
  /** The weight already in the window at that time. */
  used: number;
  /** The weight ever granted, this slot included. */
  total: number;
}

export type StepResult =
  | { kind: 'applied' }
  | Grant
  | { kind: 'refused'; retryAtMs: number }
  /** The values that the step's guards found. */
  | { kind: 'conflict'; found: string[] };

export type BatchResult =
  | { kind: 'gated'; found: string[] }
  | { kind: 'done'; fences: string[]; steps: StepResult[] };

/** Members from `from` up to but not including `to`, in byte order or its reverse. */
export interface Range {
  from?: string | undefined;
  to?: string | undefined;
  limit: number;
  reverse?: boolean;
}

/**
 * State, in one space per bot: Redis, or SQLite. Methods reject with an UnavailableError, after
 * which a batch may have been applied, or may be yet.
 */
export interface Store {
  read(space: string, addresses: readonly Address[]): Promise<string[]>;
  readMap(space: string, key: string): Promise<Record<string, string>>;
  range(space: string, key: string, range: Range): Promise<string[]>;
  /**
   * Some of the keys with a prefix, in any order and perhaps twice. `next` continues the walk.
   * It may cost as much as all that is stored, so it is for rare work.
   */
  scan(space: string, prefix: string, cursor?: string): Promise<{ keys: string[]; next?: string }>;
  /** Applies the steps in order, with nothing else between them. */
  apply(space: string, batch: Batch): Promise<BatchResult>;
  close(): Promise<void>;
}
