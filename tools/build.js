import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'esbuild';
import { buildConsole } from './build-console.js';
import { writeNotices } from './write-notices.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

const common = { outdir: 'dist', bundle: true, format: 'esm', metafile: true, logLevel: 'warning' };
const forNode = {
  ...common,
  platform: 'node',
  target: 'node20',
  // What is not listed there is bundled: kafkajs, so that its patch reaches every install.
  // zod is listed for its types only: loading its many files would slow every command.
  external: Object.keys(manifest.dependencies).filter((name) => name !== 'zod'),
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

/** Both clients throw the same classes, so that `instanceof` holds for either. */
const sharedErrors = {
  name: 'shared-errors',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/errors\.ts$/ }, ({ resolveDir }) =>
      resolveDir === resolve('libs/client/src') ? { path: './client.js', external: true } : null,
    ),
};

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) {
  // Those two come from build-definitions.ts.
  if (name !== 'types' && name !== 'schemas') rmSync(`dist/${name}`, { recursive: true });
}
const builds = await Promise.all([
  build({ ...forNode, entryPoints: ['services/cli/src/main.ts'], splitting: true }),
  // The clients share no file with the program, so that they load nothing of it.
  build({ ...common, entryPoints: ['services/package/src/client.ts'], target: 'es2022' }),
  build({
    ...forNode,
    entryPoints: ['services/package/src/kafka.ts'],
    external: forNode.external.filter((name) => name !== '@opentelemetry/api'),
    plugins: [sharedErrors],
  }),
  buildConsole(),
]);
writeNotices(builds, 'dist/THIRD-PARTY-NOTICES.txt');
