/** Ships the parser's runtime and only the grammars in use, out of a package that has sixteen. */
import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const GRAMMARS = ['typescript', 'tsx', 'python', 'go'];

export const WASM_FILES: string[] = [
  'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  ...GRAMMARS.map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
];

export function copyGrammars(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const file of WASM_FILES) copyFileSync(file, join(folder, basename(file)));
}
