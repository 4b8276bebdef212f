import { UnreachableError } from '@floodgate/client';
import type { ComponentChildren } from 'preact';
import { isOutage, problemOf, type Query } from '../requests.ts';
import { Icon, type IconName } from './icon.tsx';

export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

export const sentence = (text: string): string => text.replace(/^./, (it) => it.toUpperCase());

export const Notice = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
    {children}
  </div>
);

function explain(error: unknown): [what: string, detail: string] {
  const problem = problemOf(error);
  if (error instanceof UnreachableError) return ['Floodgate is not answering.', error.message];
  if (!problem)
    return ['That did not work.', error instanceof Error ? error.message : String(error)];
  if (problem.field === 'storage') return ['Storage is down.', `${sentence(problem.cause)}.`];
  // To someone who is writing a message, "params.text" is just its text.
  const field = problem.field.replace(/^params(\.|$)/, '') || 'The message';
  return [`${field}: ${problem.cause}.`, `${problem.remedy}.`];
}

export function Failure({ error, children }: { error: unknown; children?: ComponentChildren }) {
  if (!error) return null;
  const [what, detail] = explain(error);
  return (
    <Notice tone="bad">
      <strong>{what}</strong> {detail} {children}
    </Notice>
  );
}

const Skeleton = () => <div class="skeleton" role="progressbar" aria-label="Loading" />;

/** A query's answer, or why there is none. What was known before an outage stays, dimmed. */
export function Loaded<T>(props: { query: Query<T>; children(data: T): ComponentChildren }) {
  const { data, error } = props.query;
  return (
    <>
      <Failure error={error}>
        {isOutage(error) && `Trying again${data ? '; what you see may be out of date' : ''}.`}
      </Failure>
      {data === undefined ? (
        !error && <Skeleton />
      ) : (
        <div class={error ? 'stack stale' : 'stack'}>{props.children(data)}</div>
      )}
    </>
  );
}

export const Empty = (props: { icon: IconName; title: string; children?: ComponentChildren }) => (
  <div class="card empty">
    <Icon name={props.icon} />
    <h2>{props.title}</h2>
    {props.children}
  </div>
);
