import { z } from 'zod';
import { chatIdSchema } from './options.ts';
import { asChatId, asText, type ChatId, type Params } from './params.ts';

const matchSchema = z
  .strictObject({
    bot: z.int(),
    chatId: chatIdSchema,
    method: z.string(),
    /** The whole text or caption, as sent. */
    text: z.string(),
    /** A substring of any parameter, or parameters that must be equal. */
    paramsInclude: z.union([z.string(), z.record(z.string(), z.unknown())]),
  })
  .partial();

const effectSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('throttle'),
    retryAfterSeconds: z.int().positive(),
    /** What stays held for that long; the chat by default. */
    scope: z.enum(['chat', 'bot']).optional(),
  }),
  z.strictObject({ kind: z.literal('bad_gateway'), delivered: z.boolean().optional() }),
  z.strictObject({
    kind: z.literal('error'),
    status: z.int().min(400).max(599),
    description: z.string(),
    parameters: z.record(z.string(), z.unknown()).optional(),
  }),
  z.strictObject({ kind: z.literal('cut'), delivered: z.boolean() }),
  z.strictObject({ kind: z.literal('late'), delayMs: z.number().nonnegative() }),
  z.strictObject({ kind: z.literal('hang'), delivered: z.boolean() }),
  z.strictObject({
    kind: z.literal('partial_album'),
    deliveredItems: z.int().nonnegative(),
    /** The failing item's own error, such as `USER_IS_BLOCKED`. */
    inner: z.string(),
  }),
]);

export const faultSchema = z.strictObject({
  match: matchSchema.optional(),
  /** Once by default, or without limit when `forMs` is given. */
  times: z.union([z.int().positive(), z.literal('always')]).optional(),
  /** Counted from the first call that the fault strikes, as the simulator has no clock. */
  forMs: z.number().positive().optional(),
  effect: effectSchema,
});

export type Fault = z.infer<typeof faultSchema>;
export type FaultEffect = z.infer<typeof effectSchema>;

interface Target {
  bot: number;
  method: string;
  chatId: ChatId | undefined;
  params: Params;
  nowMs: number;
}

interface ArmedFault extends Fault {
  timesLeft: number;
  endsAtMs?: number;
}

const BATCH_METHODS = new Set(['sendMediaGroup', 'copyMessages', 'forwardMessages']);

function includes(params: Params, wanted: string | Params): boolean {
  return typeof wanted === 'string'
    ? Object.values(params).some((value) => asText(value).includes(wanted))
    : Object.entries(wanted).every(([name, value]) => asText(params[name]) === asText(value));
}

function strikes({ match = {}, effect }: Fault, { bot, method, chatId, params }: Target): boolean {
  return (
    (effect.kind !== 'partial_album' || BATCH_METHODS.has(method)) &&
    (match.bot === undefined || match.bot === bot) &&
    (match.chatId === undefined || asChatId(match.chatId) === chatId) &&
    (match.method === undefined || match.method.toLowerCase() === method.toLowerCase()) &&
    (match.text === undefined || match.text === asText(params.text ?? params.caption)) &&
    (match.paramsInclude === undefined || includes(params, match.paramsInclude))
  );
}

/** The scripted faults. Where several match a call, the oldest strikes. */
export class FaultScript {
  #armed: ArmedFault[] = [];

  add(fault: Fault): void {
    const parsed = faultSchema.safeParse(fault);
    if (!parsed.success) throw new Error(`Bad sandbox fault:\n${z.prettifyError(parsed.error)}`);
    const times = fault.times ?? (fault.forMs === undefined ? 1 : 'always');
    this.#armed.push({ ...parsed.data, timesLeft: times === 'always' ? Infinity : times });
  }

  clear(): void {
    this.#armed = [];
  }

  take(target: Target): FaultEffect | undefined {
    if (this.#armed.length === 0) return undefined;
    this.#armed = this.#armed.filter(
      ({ timesLeft, endsAtMs = Infinity }) => timesLeft > 0 && target.nowMs < endsAtMs,
    );
    const fault = this.#armed.find((armed) => strikes(armed, target));
    if (!fault) return undefined;
    fault.timesLeft -= 1;
    fault.endsAtMs ??= target.nowMs + (fault.forMs ?? Infinity);
    return fault.effect;
  }
}
