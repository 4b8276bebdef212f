import { randomToken, type Runtime } from '../runtime.ts';
import { Cell, type Change, type Codec } from '../state/cell.ts';
import { keys } from '../state/keys.ts';
import type { Plan } from '../state/transactor.ts';

/** Update ids rise one by one, so a bit each is enough: under half a byte with the key. */
const PAGE = 512;
const BITS = Array.from({ length: PAGE }, (_, index) => 1n << BigInt(index));
/** Replicas that wrote one value would keep undoing each other's steps. Sharing a seat is only slower. */
const SEATS = 8;
/** Telegram gives up on an update after 24 hours. */
const TTL_MS = 25 * 3_600_000;
/** Short, and renewed: Telegram's repeat of what a dead replica was storing waits this long. */
const CLAIM_MS = 200;

/** The ids that one process is appending now. If it has not confirmed them in time, it has died. */
interface Claim {
  writer: string;
  untilMs: number;
  ids: bigint;
}

/** What those who sat in one seat know of a run of update ids. */
interface Seat {
  stored: bigint;
  claims: Claim[];
}

const fromHex = (hex: string | undefined): bigint => BigInt(`0x${hex || 0}`);

const codec: Codec<Seat> = {
  encode: ({ stored, claims }) =>
    claims.reduce(
      (text, { writer, untilMs, ids }) => `${text} ${writer},${untilMs},${ids.toString(16)}`,
      stored.toString(16),
    ),
  decode(raw) {
    const [stored, ...claims] = raw.split(' ');
    return {
      stored: fromHex(stored),
      claims: claims.map((claim) => {
        const [writer = '', untilMs, ids] = claim.split(',');
        return { writer, untilMs: Number(untilMs), ids: fromHex(ids) };
      }),
    };
  },
};

const pageOf = (id: number): number => Math.floor(id / PAGE);
const bitOf = (id: number): bigint => BITS[id % PAGE] as bigint;

class Page {
  readonly seats: Cell<Seat>[];
  /** Of all seats, as last read. */
  stored = 0n;
  theirs = 0n;
  /** For the next step. */
  claiming = 0n;
  confirming = 0n;

  constructor(page: number, seats: number) {
    this.seats = Array.from({ length: seats }, (_, at) => new Cell(keys.seen(page, at), '', codec));
  }
}

/**
 * The update ids that one bot has stored, over all replicas. Each writes to a seat of its own and
 * reads the others in the same instant, so the first to claim an id is the one that finds it free.
 */
export class SeenIds {
  private readonly writer: string;
  private readonly seats: number;
  private seat = 0;
  /** Claims are judged as of then: one that seems over by the reply may have been renewed. */
  private plannedAtMs = 0;
  private pages = new Map<number, Page>();
  private lastRead = { raw: '', stored: 0n };

  constructor(
    private readonly runtime: Runtime,
    private readonly space: string,
  ) {
    this.writer = randomToken(runtime);
    this.seats = runtime.alone ? 1 : SEATS;
  }

  /** For a process that is alone, and so has the only seat. */
  async isStored(id: number): Promise<boolean> {
    const [raw = ''] = await this.runtime.store.read(this.space, [[keys.seen(pageOf(id), 0), '']]);
    if (raw !== this.lastRead.raw) this.lastRead = { raw, stored: codec.decode(raw).stored };
    return (this.lastRead.stored & bitOf(id)) !== 0n;
  }

  /** `wishes` says what to write for each id. Ids that it only looks at are read anew. */
  plan(wishes: Iterable<{ id: number; wish: 'claim' | 'confirm' | 'look' }>): Plan | undefined {
    this.plannedAtMs = Math.floor(this.runtime.clock.nowMs());
    const known = this.pages;
    this.pages = new Map();
    for (const { id, wish } of wishes) {
      let page = this.pages.get(pageOf(id));
      if (!page) {
        page = known.get(pageOf(id)) ?? new Page(pageOf(id), this.seats);
        page.claiming = page.confirming = 0n;
        this.pages.set(pageOf(id), page);
      }
      if (wish === 'claim') page.claiming |= bitOf(id);
      else if (wish === 'confirm') page.confirming |= bitOf(id);
    }
    const pages = [...this.pages.values()];
    if (pages.length === 0) return undefined;
    if (pages.some((page) => this.foreignClaims(this.seatIn(page)).length > 0)) {
      this.seat = Math.floor(this.runtime.random() * this.seats);
    }
    return {
      guards: pages.map((page) => this.seatIn(page)),
      reads: pages.flatMap((page) => page.seats.filter((cell) => cell !== this.seatIn(page))),
      writes: pages.flatMap((page) => this.write(page)),
    };
  }

  /** To be called once the planned step has been applied. */
  applied(): void {
    for (const page of this.pages.values()) {
      page.stored = page.seats.reduce((all, { value }) => all | value.stored, 0n);
      const claims = page.seats.flatMap((seat) => this.foreignClaims(seat));
      page.theirs = claims.reduce((all, { ids }) => all | ids, 0n);
    }
  }

  /** As of that step, for an id that was in it. */
  standing(id: number): 'stored' | 'theirs' | 'free' {
    const { stored, theirs } = this.pages.get(pageOf(id)) as Page;
    if (stored & bitOf(id)) return 'stored';
    return theirs & bitOf(id) ? 'theirs' : 'free';
  }

  private seatIn(page: Page): Cell<Seat> {
    return page.seats[this.seat] as Cell<Seat>;
  }

  private foreignClaims({ value }: Cell<Seat>): Claim[] {
    const { writer, plannedAtMs } = this;
    return value.claims.filter((claim) => claim.writer !== writer && claim.untilMs > plannedAtMs);
  }

  private write(page: Page): Change[] {
    const cell = this.seatIn(page);
    const stored = cell.value.stored | page.confirming;
    const claims = this.foreignClaims(cell);
    if (page.claiming && !this.runtime.alone) {
      const untilMs = this.plannedAtMs + CLAIM_MS;
      claims.push({ writer: this.writer, untilMs, ids: page.claiming });
    }
    const isBare = claims.length + cell.value.claims.length === 0;
    return isBare && stored === cell.value.stored ? [] : [cell.set({ stored, claims }, TTL_MS)];
  }
}
