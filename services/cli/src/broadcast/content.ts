import { dirname } from 'node:path';
import type { Client } from '@floodgate/client';
import {
  type ContentInput,
  contentSchema,
  InputError,
  type Params,
  validate,
} from '@floodgate/contracts';
import { openFile } from '../audience-file.ts';
import { callOf, type ContentOptions } from '../content-options.ts';
import { withStoredFiles } from '../local-files.ts';

export interface BroadcastContentOptions extends ContentOptions {
  content?: string;
  variant?: [value: string, text: string][];
  variantBy?: string;
}

type Step = Omit<ContentInput, 'messages'>;

async function readContent(file: string): Promise<ContentInput> {
  const [{ default: yaml }, handle] = await Promise.all([import('yaml'), openFile(file)]);
  const bytes = await handle.readFile().finally(() => handle.close());
  let content: unknown;
  try {
    content = yaml.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    const cause = (error as Error).message.replace(/:?\n.*/s, '');
    throw new InputError(file, `cannot be read (${cause})`, 'Write YAML or JSON, in UTF-8');
  }
  return validate(contentSchema, content, file);
}

function fromOptions(options: BroadcastContentOptions): Step {
  const call = callOf(options);
  if (!options.variant) return call;
  const variants = options.variant.map(([value, text]) => {
    const own = Object.entries(callOf({ ...options, text }).params);
    // Only what differs, so that a later change to the rest reaches every variant.
    const differs = ([name, param]: [string, unknown]) =>
      JSON.stringify(param) !== JSON.stringify(call.params[name]);
    return [value, Object.fromEntries(own.filter(differs))] as const;
  });
  return {
    ...call,
    variant_by: options.variantBy ?? 'language',
    variants: Object.fromEntries(variants),
  };
}

/** The content that the options give, with its local files stored. */
export async function contentOf(
  client: Client,
  options: BroadcastContentOptions,
): Promise<ContentInput> {
  const folder = dirname(options.content ?? '.');
  const stored = async <T extends Step>(step: T): Promise<T> => {
    const variants: [string, Params][] = [];
    for (const [value, own] of Object.entries(step.variants ?? {})) {
      variants.push([value, await withStoredFiles(client, own, folder)]);
    }
    return {
      ...step,
      params: step.params && (await withStoredFiles(client, step.params, folder)),
      variants: step.variants && Object.fromEntries(variants),
    };
  };
  const content: ContentInput = options.content
    ? await readContent(options.content)
    : fromOptions(options);
  const messages = content.messages && (await Promise.all(content.messages.map(stored)));
  return { ...(await stored(content)), messages };
}
