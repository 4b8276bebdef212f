import { type BotSettings, rereadToken, type Runtime } from '../runtime.ts';
import { type Trouble, troubleCell } from '../state/bot-control.ts';
import type { Transactor } from '../state/transactor.ts';
import { Lifetime } from '../waiting.ts';
import type { Destination } from './destination.ts';

/** So many messages failing at their first attempt, with no success between, are an outage. */
const STREAK = 5;
const MAX_GAP_MS = 30_000;
const TOKEN_CHECK_MS = 1000;
const RAMP_MS = 4000;

/**
 * Whether this process can reach a bot's destination. It is not shared between replicas: one with
 * an old token or a broken network must not stop the others.
 */
export class Health {
  token: string;
  trouble: Trouble | undefined;
  private streak = 0;
  private failedProbes = 0;
  private recoveredAtMs = -Infinity;
  private probing: Promise<Trouble | undefined> | undefined;
  private readonly life: Lifetime;

  constructor(
    private readonly runtime: Runtime,
    private readonly bot: BotSettings,
    private readonly store: Transactor,
    private readonly destination: Destination,
  ) {
    this.token = bot.readToken();
    this.life = new Lifetime(runtime);
  }

  /** After an outage the rate comes back gradually. */
  shareOfRate(): number {
    return Math.min(1, 0.1 + (this.runtime.clock.nowMs() - this.recoveredAtMs) / RAMP_MS);
  }

  answered(): void {
    this.streak = 0;
    this.failedProbes = 0;
  }

  unauthorized(token: string, reason: string): void {
    if (token === this.token) this.fail(refusedToken(reason));
  }

  /** Whether a failure is the whole bot's, and so costs the message nothing. */
  async isOutage(reason: string, firstAttempt: boolean, down?: boolean): Promise<boolean> {
    if (firstAttempt) this.streak++;
    if (this.trouble) return true;
    const evident = down || this.streak >= STREAK;
    if (down === false && !evident) return false;
    const trouble = evident ? this.unreachable(reason) : await this.probe();
    if (trouble) this.fail(trouble);
    return !!trouble;
  }

  stop(): void {
    this.life.end();
  }

  private probe(): Promise<Trouble | undefined> {
    return (this.probing ??= this.destination.probe(this.token).then((answer) => {
      this.probing = undefined;
      if (answer.kind === 'unauthorized') return refusedToken(answer.reason);
      return answer.kind === 'transient' ? this.unreachable(answer.reason) : undefined;
    }));
  }

  private unreachable(cause: string): Trouble {
    return { state: 'offline', reason: `${this.destination.name} cannot be reached (${cause})` };
  }

  private fail(trouble: Trouble): void {
    if (this.trouble) return;
    this.trouble = trouble;
    this.runtime.logger.error({ bot: this.bot.name, reason: trouble.reason }, 'sending is on hold');
    void this.watch();
  }

  private async watch(): Promise<void> {
    const { name, maxProbeGapMs } = this.destination;
    // The first rest follows a real call, which is repeated less readily than a probe.
    for (let capMs = MAX_GAP_MS; this.trouble && !this.life.ended; capMs = maxProbeGapMs) {
      const gapMs = Math.min(capMs, 500 * 2 ** this.failedProbes);
      if (gapMs < capMs) this.failedProbes++;
      this.publish(this.trouble, gapMs + 10_000);
      for (let waitedMs = 0; waitedMs < gapMs && !this.rotate(); waitedMs += TOKEN_CHECK_MS) {
        await this.life.sleep(Math.min(gapMs, TOKEN_CHECK_MS));
      }
      if (this.life.ended) return;
      this.trouble = await this.probe();
    }
    this.recoveredAtMs = this.runtime.clock.nowMs();
    this.publish(undefined, 1);
    this.runtime.logger.info({ bot: this.bot.name }, `${name} answers again; sending resumes`);
  }

  private rotate(): boolean {
    const before = this.token;
    this.token = rereadToken(this.runtime, this.bot, before);
    return this.token !== before;
  }

  private publish(trouble: Trouble | undefined, ttlMs: number): void {
    this.store.write(troubleCell().set(trouble, ttlMs).write).catch(() => undefined);
  }
}

const refusedToken = (cause: string): Trouble => ({
  state: 'parked',
  reason: `Telegram refuses the bot's token (${cause}); get the current one from BotFather`,
});
