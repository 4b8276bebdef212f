import type { IncomingMessage } from 'node:http';
import { PassThrough, type Readable } from 'node:stream';
import { Busboy } from '@fastify/busboy';
import { InputError } from '@floodgate/contracts';

export const badForm = (): InputError =>
  new InputError('body', 'is not a form with exactly one file', 'Send one file at a time');

/** The body, or the one file in it if it is a form. It ends only once the whole form is sound. */
export function uploadedFile(request: IncomingMessage): Readable {
  const type = request.headers['content-type'] ?? '';
  if (!/^multipart\/form-data/i.test(type)) return request;
  if (!/boundary=/i.test(type)) throw badForm();
  // The reader meets the error when it next reads, unless it has given up by then.
  const bytes = new PassThrough().on('error', () => undefined);
  const fail = () => bytes.destroy(badForm());
  const form = new Busboy({ headers: { 'content-type': type }, limits: { files: 1 } });
  let found = false;
  form.on('file', (_name, file) => {
    found = true;
    file.on('error', fail).pipe(bytes, { end: false });
  });
  form.on('filesLimit', fail).on('error', fail);
  form.on('finish', () => (found ? bytes.end() : fail()));
  request.on('error', fail).pipe(form);
  return bytes;
}
