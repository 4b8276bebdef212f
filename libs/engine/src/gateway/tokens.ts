import { hash, timingSafeEqual } from 'node:crypto';
import { type BotSettings, rereadToken, type Runtime } from '../runtime.ts';

const TRUST_FOR_MS = 1000;

const fingerprint = (token: string): Buffer => hash('sha256', token, 'buffer');

/** One bot's token, as it is now. A new one works at once, and the old one stops within a second. */
export class Token {
  private value: string;
  private expected: Buffer;
  private readAtMs = -Infinity;

  constructor(
    private readonly runtime: Runtime,
    private readonly bot: BotSettings,
  ) {
    this.value = bot.readToken();
    this.expected = fingerprint(this.value);
  }

  current(): string {
    if (this.runtime.clock.nowMs() - this.readAtMs > TRUST_FOR_MS) this.read();
    return this.value;
  }

  matches(candidate: string): boolean {
    const given = fingerprint(candidate);
    this.current();
    if (timingSafeEqual(given, this.expected)) return true;
    this.read();
    return timingSafeEqual(given, this.expected);
  }

  private read(): void {
    this.readAtMs = this.runtime.clock.nowMs();
    this.value = rereadToken(this.runtime, this.bot, this.value);
    this.expected = fingerprint(this.value);
  }
}
