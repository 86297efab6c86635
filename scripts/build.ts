import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build, type Plugin } from 'rolldown';
import { Visitor } from 'rolldown/utils';
import { z } from 'zod';
import { policySchema } from '../shared/policy-file.js';
import { copyGrammars, WASM_FILES } from './grammars.js';
import { licensesOf } from './licenses.js';

/**
 * Libraries are bundled, since finding and reading hundreds of files is most of a start. These stay
 * outside: they load native code or files beside them, or only a rare command needs them.
 */
const UNBUNDLED = [
  '@clack/prompts',
  'ioredis',
  'libsql',
  'open',
  // Optional helpers, which bundled libraries try to load.
  'bufferutil',
  'kerberos',
  'supports-color',
  'utf-8-validate',
];

const PROGRAMS = { cli: 'cli/main.ts', start: 'cli/start.ts', daemon: 'daemon/main.ts' };

/** The MCP SDK loads Ajv to check a client's answers to forms, and Runi sends no forms. */
const withoutAjv: Plugin = {
  name: 'without-ajv',
  load: {
    filter: { id: /modelcontextprotocol.*ajv-provider\.js$/ },
    handler: () => 'export class AjvJsonSchemaValidator {}',
  },
};

/** V8 keeps a program's source, at two bytes a character if it has a single one outside Latin-1. */
const inAscii: Plugin = {
  name: 'in-ascii',
  generateBundle(_options, bundle) {
    const escaped = (unit: string): string =>
      `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const file of Object.values(bundle)) {
      if (file.type === 'chunk') file.code = file.code.replace(/[\u0080-\uffff]/g, escaped);
    }
  },
};

/**
 * On Node 20, `{ ...a, b }` gives each object a hidden class of its own, which makes it twenty times as slow to build,
 * and slow to read and to collect. An empty spread in front avoids that, and changes nothing else.
 */
const withSharedShapes: Plugin = {
  name: 'with-shared-shapes',
  generateBundle(_options, bundle) {
    for (const file of Object.values(bundle)) {
      if (file.type !== 'chunk') continue;
      const { code } = file;
      const starts = [0];
      new Visitor({
        ObjectExpression({ properties: [first, second] }): void {
          if (first?.type === 'SpreadElement' && second) starts.push(first.start);
        },
      }).visit(this.parse(code));
      starts.sort((a, b) => a - b);
      const parts = starts.map((start, place) => code.slice(start, starts[place + 1]));
      file.code = parts.join('...null, ');
    }
  },
};

const common: BuildOptions = {
  platform: 'node',
  external: UNBUNDLED,
  // The default for Node picks jsonc-parser's UMD build, whose `require` calls cannot be followed.
  resolve: { mainFields: ['module', 'main'] },
  transform: { target: 'node20.19' },
  plugins: [withoutAjv, inAscii, withSharedShapes],
};

/** Node's loader for ES modules alone takes half as long as Node itself to start. */
const commonJs: BuildOptions['output'] = {
  dir: 'dist',
  format: 'cjs',
  strict: true,
  entryFileNames: '[name].cjs',
  chunkFileNames: '[name]-[hash].cjs',
  comments: false,
};

// Chunk names carry a hash, so old ones would otherwise pile up and be packed.
for (const name of existsSync('dist') ? readdirSync('dist') : []) {
  if (/\.c?js$/.test(name)) rmSync(`dist/${name}`);
}

const builds = await build([
  { ...common, input: PROGRAMS, output: commonJs },
  // One file, since a hook pays for every millisecond.
  { ...common, input: { hook: 'cli/launcher/main.ts' }, output: commonJs },
  // The parser's runtime has an `eval` for grammars that embed JavaScript, which ours do not.
  {
    ...common,
    input: { parser: 'daemon/work/names/worker.ts' },
    output: commonJs,
    checks: { eval: false },
  },
  { ...common, input: { index: 'shared/index.ts' }, output: { dir: 'dist' } },
]);

const chunks = builds.flatMap(({ output }) => output.filter((file) => file.type === 'chunk'));
const bundled = chunks.flatMap(({ moduleIds }) => moduleIds);
copyGrammars('dist/grammars');
const jsonSchema = z.toJSONSchema(policySchema, { io: 'input' });
writeFileSync('dist/runi.schema.json', `${JSON.stringify(jsonSchema, null, 2)}\n`);
writeFileSync('dist/LICENSES.txt', licensesOf([...bundled, ...WASM_FILES]));
