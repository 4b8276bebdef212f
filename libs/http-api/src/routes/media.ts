import { LIMITS, mediaQuerySchema, storedMediaSchema } from '@floodgate/contracts';
import type { Engine } from '@floodgate/engine';
import type { FastifyInstance } from 'fastify';
import { ANY_FILE, route } from './route.ts';
import { badForm } from './uploaded-file.ts';

/** Room for a form's own lines around the file. */
const FORM_BYTES = 4096;

async function fileInForm(body: Buffer, type: string): Promise<File> {
  const response = new Response(new Uint8Array(body), { headers: { 'content-type': type } });
  const form = await response.formData().catch(() => new FormData());
  const [file, ...others] = [...form.values()].filter((value) => typeof value !== 'string');
  if (file && others.length === 0) return file;
  throw badForm();
}

export function mediaRoutes(api: FastifyInstance, { media }: Engine): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  route(
    api,
    'POST /media',
    {
      name: 'uploadMedia',
      summary: 'Store a file for messages to refer to',
      query: mediaQuerySchema,
      body: [...ANY_FILE, 'multipart/form-data'],
      bodyLimit: LIMITS.fileBytes + FORM_BYTES,
      answers: { 201: storedMediaSchema },
    },
    async ({ query: { filename }, request }) => {
      const type = request.headers['content-type'] ?? '';
      const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
      const file = /^multipart\/form-data/i.test(type) ? await fileInForm(body, type) : undefined;
      const bytes = file ? Buffer.from(await file.arrayBuffer()) : body;
      const name = filename ?? (file?.name.slice(-200) || 'file');
      return media.add(bytes, name);
    },
  );
}
