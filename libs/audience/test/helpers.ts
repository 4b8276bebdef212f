import { Readable } from 'node:stream';
import type { Recipient } from '@floodgate/contracts';
import { type AudienceOptions, readAudience } from '../src/index.ts';

export async function read(file: string | Buffer | Readable, options?: AudienceOptions) {
  const input = file instanceof Readable ? file : Readable.from([Buffer.from(file)]);
  const reader = await readAudience(input, options);
  const recipients: Recipient[] = [];
  for await (const batch of reader.batches) recipients.push(...batch);
  const { idColumn, columns, rejected, rejectedCount } = reader;
  return { idColumn, columns, recipients, rejected, rejectedCount };
}
