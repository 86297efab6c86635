/** How to spell each edit in each language. Edits work on text, and a compiler vets them. */
import { nameOf } from '../../../languages/files.js';
import type { Syntax } from '../../../languages/syntax.js';
import { parentOf } from '../../../shared/paths.js';
import type { LanguageName } from './corpus.js';

export interface Dialect {
  grammar: string;
  /** Matches the start of a top-level declaration, and captures its name. */
  declaration: RegExp;
  /** Matches a method anywhere in a file, and captures its name. */
  method: RegExp;
  isHeader(statement: Syntax): boolean;
  isImportable(declaration: string): boolean;
  /** Matches up to the opening parenthesis of a function's definition. */
  parameters(name: string): RegExp;
  required: string;
  /** The parameter list with an optional one at its end. */
  optional(list: string): string;
  alias(old: string, fresh: string): string;
  shadow(name: string): string;
  comment(name: string): string;
  importFrom(path: string, names: string[]): string;
  /** An import statement that gives `name` another name in the file. */
  importAs(statement: string, name: string, fresh: string): string;
  /** What moving the module in `path` does to every path and to every text. */
  move(path: string): { path(old: string): string; text(old: string): string };
  /** Makes a file's imports fit after an edit that took out `gone`. */
  tidy(text: string, gone: string[]): string;
}

export function word(name: string): RegExp {
  return new RegExp(`(?<![\\w$])${name.replaceAll('$', '\\$')}(?![\\w$])`, 'g');
}

function stemOf(path: string): string {
  return nameOf(path).replace(/\.\w+$/, '');
}

function withoutListed(list: string, gone: string[]): string {
  const kept = (item: string): boolean => !gone.some((name) => word(name).test(item));
  return list.split(',').filter(kept).join(',');
}

function movedFile(
  path: string,
  replace: (text: string, stem: string) => string,
): ReturnType<Dialect['move']> {
  return {
    path: (old) => (old === path ? path.replace(/\.\w+$/, '_moved$&') : old),
    text: (old) => replace(old, stemOf(path)),
  };
}

const trimmed = (list: string): string => list.replace(/,?\s*$/, list.trim() ? ', ' : '');

const typescript: Dialect = {
  grammar: 'typescript',
  declaration: /^(?:export )?(?:async )?(?:function|const|class|interface|type|enum) ([\w$]+)/,
  method: /^\s+(?:private |public )?(?!if|for|while|switch|constructor)(\w+)\(.*\).* \{$/gm,
  isHeader: ({ type }) => type === 'import_statement',
  isImportable: (declaration) => declaration.startsWith('export'),
  parameters: (name) => new RegExp(`function ${name}(?:<[^(]*>)?\\(`, 'g'),
  required: 'extra: number',
  optional: (list) => `${trimmed(list)}extra?: number`,
  alias: (old, fresh) => `export { ${fresh} as ${old} };`,
  shadow: (name) => `export function shadowing(${name}: () => void) {\n  ${name}();\n}`,
  comment: (name) => `// ${name}(1)\nexport const note = { ${name}: '${name}(1)' }.${name};`,
  importFrom: (path, names) => `import { ${names.join(', ')} } from './${stemOf(path)}';`,
  importAs: (statement, name, fresh) => statement.replace(word(name), `${name} as ${fresh}`),
  move: (path) =>
    movedFile(path, (text, stem) => text.replace(new RegExp(`/${stem}(?=['"])`, 'g'), '$&_moved')),
  tidy: (text, gone) =>
    text.replace(/(?<=^(?:import|export)[\w ,]* \{)[^}]*(?=\})/gm, (list, offset: number) =>
      /\b(?:class|interface|enum) \w+[^\n]*$/.test(text.slice(offset - 80, offset))
        ? list
        : withoutListed(list, gone),
    ),
};

const python: Dialect = {
  grammar: 'python',
  declaration: /^(?:@.*\n)*(?:(?:async )?def |class |(?=\w+(?::.*)? = ))(?!__)(\w+)/,
  method: /^ {4}def (?!__)(\w+)\(/gm,
  isHeader: ({ type }) => type.includes('import'),
  isImportable: () => true,
  parameters: (name) => new RegExp(`^def ${name}\\(`, 'gm'),
  required: 'extra',
  optional: (list) => `${trimmed(list)}extra=None`,
  alias: (old, fresh) => `${old} = ${fresh}`,
  shadow: (name) => `def shadowing(${name}):\n    return ${name}()`,
  comment: (name) => `# ${name}(1)\nnote = dict(${name}="${name}(1)")`,
  importFrom: (path, names) => `from .${stemOf(path)} import ${names.join(', ')}`,
  importAs: (statement, name, fresh) => statement.replace(word(name), `${name} as ${fresh}`),
  move: (path) =>
    movedFile(path, (text, stem) =>
      text.replace(new RegExp(`(?<=from \\w*\\.)${stem}(?= import)`, 'g'), '$&_moved'),
    ),
  tidy: (text, gone) =>
    text
      .replace(/(?<=^from \S+ import )(?:\(([^)]*)\)|(.*))/gm, (whole, many, one) => {
        const list = withoutListed(many ?? one, gone);
        if (list === (many ?? one)) return whole;
        return list.trim() ? `(${list})` : '()';
      })
      .replace(/^from \S+ import \(\)\n/gm, ''),
};

const go: Dialect = {
  grammar: 'go',
  declaration: /^(?:func|type|var|const) (?!init\b|_ )(\w+)/,
  method: /^func \(.*?\) (\w+)\(/gm,
  isHeader: ({ type }) => type === 'package_clause' || type === 'import_declaration',
  isImportable: () => true,
  parameters: (name) => new RegExp(`^func ${name}\\(`, 'gm'),
  required: 'extra int',
  optional: (list) => `${trimmed(list)}extra ...int`,
  alias: (old, fresh) => `var ${old} = ${fresh}`,
  shadow: (name) => `func shadowing(${name} func()) {\n\t${name}()\n}`,
  comment: (name) => `// ${name}(1)\nvar note = struct{ ${name} string }{${name}: "${name}(1)"}`,
  importFrom: () => '',
  importAs: (statement, name, fresh) =>
    statement.replace(new RegExp(`"(?:[^"\\n]*/)?${name}"`), `${fresh} $&`),
  move(path) {
    const folder = parentOf(path);
    const moved = folder.replace(/[^/]+$/, 'moved/$&');
    return {
      path: (old) => (folder && parentOf(old) === folder ? old.replace(folder, moved) : old),
      text: (old) => (folder ? old.replaceAll(`/${folder}"`, `/${moved}"`) : old),
    };
  },
  tidy(text) {
    const code = text.replace(/\/\/.*/g, '');
    return text.replace(/^(?:import |\t)"(?:[^"\n]*\/)?(\w+)"\n/gm, (line, name) =>
      new RegExp(`(?<![\\w./"])${name}\\.\\w`).test(code) ? line : '',
    );
  },
};

export const DIALECTS: Record<LanguageName, Dialect> = {
  TypeScript: typescript,
  Python: python,
  Go: go,
};
