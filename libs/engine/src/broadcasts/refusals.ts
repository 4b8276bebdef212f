import { type Call, filesOf } from '@floodgate/contracts';
import { giveBack } from '../dispatch/bookkeeping.ts';
import type { Delivery } from '../dispatch/delivery.ts';
import { FILE_GONE } from '../media/attachments.ts';
import type { WritingPlan } from '../state/transactor.ts';
import type { Answer } from '../telegram/classify.ts';
import type { LiveBroadcast } from './live-broadcast.ts';

const SETTING = /floodskip_not_allowed/i;
const SOURCE =
  /message to (copy|forward) not found|no messages to forward|can't be (copied|forwarded)/i;
const FILE =
  /file identifier|url content|web ?page|type of file|file must be|too big|too large|HTTP 413|image_process|photo_(invalid|ext)|http url|url host/i;
const WORDING =
  /can't parse|too long|is empty|non-empty|parse_mode|button_(url|data)_invalid|inline keyboard|too many messages|is required|can't be mixed|there is no \w+ in/i;

/** Telegram may fail to fetch a URL once or twice, and then succeed. */
const FETCH_TRIES = 3;

/** Whether Telegram refused something that other recipients would be sent too. */
function isShared(reason: string, { params }: Call, broadcast: LiveBroadcast): boolean {
  if (SETTING.test(reason) || reason === FILE_GONE) return true;
  // Params without a template are one frozen object.
  if (WORDING.test(reason)) return Object.isFrozen(params);
  if (SOURCE.test(reason)) return broadcast.spellsOut(params.message_id ?? params.message_ids);
  return FILE.test(reason) && !!filesOf(params)?.every(({ source }) => broadcast.spellsOut(source));
}

export const contentRefused = (reason: string): string =>
  SETTING.test(reason)
    ? `Telegram does not let this bot pay (${reason}); enable paid broadcasts in BotFather and resume, or resume it free`
    : `Telegram refuses its content (${reason}); amend it, then resume`;

/**
 * If the answer condemns a broadcast's own content: the step that pauses the broadcast and gives
 * the recipient back untried. `revision` is that of the content which was sent.
 */
export function planSelfPause(
  delivery: Delivery,
  answer: Answer,
  call: Call,
  revision: number | undefined,
): WritingPlan | undefined {
  if (answer.kind !== 'refused' && answer.kind !== 'transient') return undefined;
  const { broadcast, entry, ledger } = delivery;
  const control = broadcast?.control.value;
  if (!broadcast || !control || control.endedAtMs || delivery.correction) return undefined;
  if (answer.kind === 'transient' && (answer.outage || entry.attempts + 1 < FETCH_TRIES)) {
    return undefined;
  }
  if (answer.doubt && delivery.skipsOnDoubt) return undefined;
  // A late answer about content that has been amended since holds nothing against the recipient.
  const isOutdated = control.revision !== revision;
  if (!isOutdated && !isShared(answer.reason, call, broadcast)) return undefined;

  const writes = giveBack(delivery, { attempts: 0, doubt: entry.doubt || answer.doubt });
  if (control.state === 'running' && !isOutdated) {
    const reason = contentRefused(answer.reason);
    writes.push(broadcast.control.set({ ...control, state: 'paused', reason }));
  }
  return { guards: [ledger, broadcast.control], writes };
}
