import { messageOf } from '@floodgate/contracts';
import type { Logger } from '@floodgate/engine';

const ROUTINE_MS = 3000;
const REMINDER_MS = 30_000;

/** Reports work that keeps failing, and stays silent about a leader that merely moved. */
export class Outage {
  readonly #logger: Logger;
  readonly #work: string;
  readonly #failing = new Set<unknown>();
  #warnAtMs: number | undefined;
  #warned = false;

  constructor(logger: Logger, work: string) {
    this.#logger = logger;
    this.#work = work;
  }

  /** Work in several parts is reported once, and is over when every part has succeeded. */
  failed(error: unknown, part?: object) {
    this.#failing.add(part);
    const nowMs = performance.now();
    this.#warnAtMs ??= nowMs + ROUTINE_MS;
    if (nowMs < this.#warnAtMs) return;
    this.#warnAtMs = nowMs + REMINDER_MS;
    this.#warned = true;
    this.#logger.warn(
      { ...part, reason: messageOf(error) },
      `${this.#work} keeps failing; still trying`,
    );
  }

  succeeded(part?: object) {
    if (!this.#failing.delete(part) || this.#failing.size > 0) return;
    if (this.#warned) this.#logger.info({}, `${this.#work} works again`);
    this.#warnAtMs = undefined;
    this.#warned = false;
  }
}
