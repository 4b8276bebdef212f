import { compileContent, type Content } from '@floodgate/content';
import type { Call, Recipient } from '@floodgate/contracts';
import { CappedMap } from '../capped-map.ts';
import { type BroadcastControl, contentCell, controlCell } from '../state/broadcast.ts';
import type { AnyCell, Cell } from '../state/cell.ts';
import type { Transactor } from '../state/transactor.ts';
import { QuietClock } from './quiet-clock.ts';

interface Compiled {
  nonce: string;
  revision: number;
  messages: Call[];
  content: Content;
}

/** A broadcast as a dispatcher sees it: its control, and its content ready to render. */
export class LiveBroadcast {
  readonly control: Cell<BroadcastControl | undefined>;
  quiet: QuietClock | undefined;
  private compiled: Compiled | undefined;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly id: string,
    private readonly store: Transactor,
  ) {
    this.control = controlCell(id);
  }

  /** Another object whenever what was rendered before no longer holds. */
  get content(): Content | undefined {
    return this.compiled?.content;
  }

  get steps(): number {
    return this.compiled?.messages.length ?? 0;
  }

  isLoaded(nonce: string): boolean {
    const control = this.control.value;
    const { compiled } = this;
    return (
      control?.nonce === nonce &&
      compiled?.nonce === nonce &&
      compiled.revision === control.revision
    );
  }

  load(): Promise<void> {
    return (this.loading ??= this.read().finally(() => (this.loading = undefined)));
  }

  render(step: number, recipient: Recipient): Call {
    const message = this.compiled?.messages[step];
    if (!this.compiled || !message) throw new Error(`The broadcast has no message ${step + 1}`);
    return { method: message.method, params: this.compiled.content.render(step, recipient) };
  }

  /** Whether the content itself gives this value, and no recipient's row does. */
  spellsOut(value: unknown): boolean {
    const text =
      typeof value === 'string' ? JSON.stringify(value).slice(1, -1) : JSON.stringify(value);
    return JSON.stringify(this.compiled?.messages ?? []).includes(text);
  }

  private async read(): Promise<void> {
    const stored = contentCell(this.id);
    await this.store.refresh(this.control, stored);
    if (!stored.value || !this.control.value) return;
    const { quietHours } = this.control.value;
    this.quiet = quietHours && new QuietClock(quietHours);
    const { revision, messages } = stored.value;
    const content = compileContent(messages);
    this.compiled = { nonce: this.control.value.nonce, revision, messages, content };
  }
}

const MAX_CACHED = 64;

export class LiveBroadcasts {
  private readonly cache = new CappedMap<string, LiveBroadcast>(MAX_CACHED);

  constructor(private readonly store: Transactor) {}

  get(id: string): LiveBroadcast {
    let broadcast = this.cache.get(id);
    if (!broadcast) this.cache.set(id, (broadcast = new LiveBroadcast(id, this.store)));
    return broadcast;
  }

  controls(): AnyCell[] {
    return [...this.cache.values()].map(({ control }) => control);
  }
}
