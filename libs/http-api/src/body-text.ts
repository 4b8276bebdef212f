import { isUtf8 } from 'node:buffer';
import { InputError } from '@floodgate/contracts';

export function textOf(body: Buffer): string {
  if (isUtf8(body)) return body.toString();
  throw new InputError('body', 'is not UTF-8 text', 'Send JSON in UTF-8');
}
