import {
  type Call,
  type ChatId,
  isPrivateChat,
  type Priority,
  type SuppressionReason,
} from '@floodgate/contracts';
import { isOptOut, type MarkCell, setMark } from '../state/mark.ts';
import type { WritingPlan } from '../state/transactor.ts';
import type { Answer } from '../telegram/classify.ts';

const DELIVERS = /^(send|copy|forward)/i;

/** Only bulk is stopped, so that an order notice is always tried. Edits and recalls pass too. */
export const stops = (priority: Priority, call: Call): boolean =>
  priority === 'bulk' && DELIVERS.test(call.method);

/**
 * What a refusal proves about its chat. "Not found" proves nothing: it may be the wrong bot. And
 * when a bot is "kicked" during a copy, that may be from the source.
 */
function provenBy(reason: string, chat: ChatId, call: Call): SuppressionReason | undefined {
  if (isPrivateChat(chat)) return personGone(reason);
  const isOut = /kicked|not a member|chat was deleted/i.test(reason);
  return isOut && call.params.from_chat_id === undefined ? 'blocked' : undefined;
}

export function personGone(reason: string): SuppressionReason | undefined {
  if (/blocked by the user|user_is_blocked/i.test(reason)) return 'blocked';
  return /user.(is )?deactivated/i.test(reason) ? 'deactivated' : undefined;
}

/** Adds to the step that records an answer what that answer says of the chat. */
export function learnFrom(
  answer: Answer,
  plan: WritingPlan,
  { mark, chatId }: { mark: MarkCell; chatId: ChatId },
  call: Call,
  nowMs: number,
): void {
  if (isOptOut(mark)) return;
  const reason = answer.kind === 'unreachable' && provenBy(answer.reason, chatId, call);
  if (reason) plan.writes.push(...setMark(mark, chatId, { reason, atMs: nowMs }));
  else if (answer.kind === 'sent' && mark.exists && DELIVERS.test(call.method)) {
    plan.writes.push(mark.set(undefined));
  } else return;
  plan.guards.push(mark);
}
