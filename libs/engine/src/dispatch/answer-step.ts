import { planSelfPause } from '../broadcasts/refusals.ts';
import { WAIT_MARGIN_MS } from '../limiter/pace.ts';
import type { Attachments } from '../media/attachments.ts';
import { setChat } from '../state/chat.ts';
import type { WritingPlan } from '../state/transactor.ts';
import { learnFrom } from '../suppressions/rules.ts';
import type { Answer } from '../telegram/classify.ts';
import { countPaid, writeEntry } from './bookkeeping.ts';
import type { ChatQueue } from './chat-queue.ts';
import type { Delivery, PreparedCall } from './delivery.ts';
import { afterAnswer, type CallContext } from './transitions.ts';

/** A call, as it was admitted. */
export interface AdmittedCall {
  readonly queue: ChatQueue;
  readonly delivery: Delivery;
  readonly call: PreparedCall;
  readonly paid: boolean;
  readonly attachments: Attachments | undefined;
  /** Of the broadcast's content. */
  readonly revision: number | undefined;
  /** Which of the recipient's messages it sends. */
  readonly step: number;
}

/** The step that records an answer. Not fenced: a former owner may record its own call. */
export function planAnswer(
  { queue, delivery, call, paid, attachments, revision, step }: AdmittedCall,
  answer: Answer,
  context: CallContext,
): WritingPlan | undefined {
  const { chat, lane } = queue;
  const { sender, term, partition } = lane.shard;
  const { entry } = delivery;
  const { nowMs } = context;
  // A store that lost writes may have lost our mark with them.
  const forgotten = sender.lost && entry.status === 'pending' && entry.step <= step;
  if (entry.caller !== term && !(forgotten && !entry.caller)) return undefined;

  const plan = planSelfPause(delivery, answer, call, revision) ?? {
    guards: [delivery.ledger],
    writes: writeEntry(delivery, afterAnswer(delivery, answer, context), partition, nowMs),
  };
  attachments?.settle(plan, answer, nowMs);
  const mayHaveArrived = answer.kind === 'sent' || ('doubt' in answer && answer.doubt);
  if (paid && !mayHaveArrived) plan.writes.push(...countPaid(delivery, -call.weight));
  if (sender.callsTelegram) learnFrom(answer, plan, queue, call, nowMs);
  if (answer.kind === 'throttled' || answer.kind === 'migrated') {
    const news =
      answer.kind === 'migrated'
        ? { movedTo: answer.movedTo }
        : { holdUntilMs: nowMs + answer.retryAfterMs + WAIT_MARGIN_MS };
    plan.guards.push(chat);
    plan.writes.push(setChat(chat, { ...chat.value, ...news }, nowMs));
  }
  return plan;
}
