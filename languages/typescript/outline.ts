/** A file's top level: its imports, its declarations and its exports. */
import { coveredLanguageOf } from '../../shared/names/languages.js';
import type { Definition, Outline } from '../language.js';
import type { Syntax } from '../syntax.js';
import { addCommonExports } from './commonjs.js';
import { definitionsOf, KEY, keysOf } from './declarations.js';
import { Mentions } from './mentions.js';
import { FUNCTION_VALUES, signatureOf, wordIn } from './nodes.js';

function addImport(outline: Outline, statement: Syntax): void {
  const required = statement.ofType('import_require_clause');
  const source = (required ?? statement).get('source');
  if (!source) return;
  const from = wordIn(source);
  const bind = (local: Syntax | undefined, name?: string, typeOnly = false): void => {
    if (!local) return;
    const { text, line } = local;
    const isTypeOnly = typeOnly || statement.tokens.includes('type');
    outline.locals.push({
      name: text,
      line,
      target: { from, name },
      exclusiveIn: ['import', isTypeOnly ? 'type' : 'value'],
      isTypeOnly,
    });
    if (name !== undefined) outline.references.push({ from, names: [name], line, binds: text });
  };
  outline.references.push({ from, names: [], line: source.line });
  bind(required?.children[0]);
  for (const part of statement.ofType('import_clause')?.children ?? []) {
    if (part.type === 'identifier') bind(part, 'default');
    if (part.type === 'namespace_import') bind(part.children[0]);
    for (const specifier of part.type === 'named_imports' ? part.children : []) {
      const [name = specifier, alias = name] = specifier.children;
      bind(alias, wordIn(name), specifier.tokens.includes('type'));
    }
  }
}

function addExport(outline: Outline, statement: Syntax): void {
  const { line, tokens } = statement;
  const source = statement.get('source');
  const from = source && wordIn(source);
  const add = (name: string, rest: Partial<Definition>): void => {
    outline.exports.push({ name, line, skippedByStar: name === 'default', ...rest });
  };
  if (from !== undefined) outline.references.push({ from, names: [], line });
  if (from !== undefined && tokens.includes('*')) outline.stars.push(from);
  if (tokens.includes('=')) outline.open = true;

  const namespace = statement.ofType('namespace_export')?.children[0];
  if (namespace) add(wordIn(namespace), { target: { from }, exclusiveIn: ['export'] });
  for (const specifier of statement.ofType('export_clause')?.children ?? []) {
    const [original = specifier, alias = original] = specifier.children;
    const name = wordIn(original);
    add(wordIn(alias), { line: alias.line, target: { from, name }, exclusiveIn: ['export'] });
    if (from !== undefined) outline.references.push({ from, names: [name], line: alias.line });
  }

  const declaration = statement.get('declaration');
  const declared = declaration ? definitionsOf(declaration) : [];
  outline.locals.push(...declared);
  for (const { name, line } of declared.filter((one) => !one.name.includes('.'))) {
    add(tokens.includes('default') ? 'default' : name, { line, target: { name } });
  }

  const value = statement.get('value');
  if (value?.type === 'identifier') add('default', { target: { name: value.text } });
  else if (value && FUNCTION_VALUES.has(value.type))
    add('default', { signatures: [signatureOf(value)] });
  else if (value) {
    add('default', {});
    outline.exports.push(...keysOf(value, 'default'));
  }
}

/** Callers do not see the body that follows a function's overloads. */
function hideImplementations(locals: Definition[]): void {
  for (const [index, definition] of locals.entries()) {
    const previous = locals[index - 1];
    const followsOverload = previous?.name === definition.name && previous.signatures;
    if (followsOverload && definition.signatures && definition.exclusiveIn)
      definition.signatures = [];
  }
}

export function outline(root: Syntax, path: string): Outline {
  const mentions = new Mentions(root);
  const mentioned = mentions.references();
  const isDeclaration = /\.d\.[cm]?ts$/.test(path);
  const result: Outline = {
    locals: [],
    exports: [],
    stars: [],
    // A declaration file exports even what it does not mark.
    open: isDeclaration,
    isGlobal:
      isDeclaration && !root.children.some(({ type }) => /^(im|ex)port_statement$/.test(type)),
    innerNames: mentions.innerNames,
    references: [],
    functions: mentions.functions,
  };
  for (const statement of root.children) {
    if (statement.type === 'import_statement') addImport(result, statement);
    else if (statement.type === 'export_statement') addExport(result, statement);
    else result.locals.push(...definitionsOf(statement));
  }
  hideImplementations(result.locals);
  addCommonExports(result, root, mentioned);
  result.references = [...result.references, ...mentioned];

  // JavaScript takes any number of arguments and a key twice, and an object gets members by assignment.
  if (coveredLanguageOf(path) === 'JavaScript') {
    for (const reference of result.references) reference.arguments = undefined;
    for (const definition of [...result.locals, ...result.exports]) {
      definition.signatures = undefined;
      definition.closed = false;
      if (definition.exclusiveIn === KEY) definition.exclusiveIn = [];
    }
  }
  return result;
}
