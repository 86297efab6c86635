import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { licensesOf } from './licenses.js';

/**
 * Libraries are bundled, since finding and reading hundreds of files is most of a start. These stay
 * outside: they load native code or files beside them, or only a rare command needs them.
 */
const UNBUNDLED = [
  '@clack/prompts',
  '@vscode/tree-sitter-wasm',
  'ioredis',
  'libsql',
  'open',
  'web-tree-sitter',
  // Optional native helpers, which `ws` and `debug` try to load.
  'bufferutil',
  'supports-color',
  'utf-8-validate',
];

/** Half of zod is its messages in other languages. */
const zodInEnglish: Plugin = {
  name: 'zod-in-english',
  setup({ onLoad }): void {
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: `export { default as en } from './en.js';`,
    }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  external: UNBUNDLED,
  // The default for Node picks jsonc-parser's UMD build, whose `require` calls cannot be followed.
  mainFields: ['module', 'main'],
  plugins: [zodInEnglish],
  outdir: 'dist',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

// Chunk names carry a hash, so old ones would otherwise pile up and be packed.
for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (name.endsWith('.js')) rmSync(`dist/${name}`);
}

const builds = await Promise.all([
  build({
    ...common,
    format: 'esm',
    splitting: true,
    // CommonJS libraries call `require` for Node's own modules.
    banner: {
      js: `import { createRequire as requireFrom } from 'node:module';
const require = requireFrom(import.meta.url);`,
    },
    // write-file-atomic mixes this into the names of its drafts.
    define: { __filename: 'import.meta.url' },
    entryPoints: {
      cli: 'cli/main.ts',
      start: 'cli/start.ts',
      daemon: 'daemon/main.ts',
      index: 'shared/index.ts',
    },
  }),
  // One CommonJS file starts faster than a module graph, and a hook pays for every millisecond.
  build({
    ...common,
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    entryPoints: { hook: 'cli/launcher/main.ts' },
  }),
]);

const bundledFiles = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync('dist/LICENSES.txt', licensesOf(bundledFiles));
