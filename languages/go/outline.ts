/** A file's imports are its own, and all else at its top level is its package's. */
import { nameOf } from '../files.js';
import type { Definition, Outline } from '../language.js';
import type { Syntax } from '../syntax.js';
import { mentionsIn } from './mentions.js';
import { signatureOf, typeNamedBy } from './nodes.js';

const SYSTEMS =
  'aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|zos';
const ARCHITECTURES =
  '386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm';
const PLATFORM_SUFFIX = new RegExp(`((?:_(?:${SYSTEMS}|${ARCHITECTURES}))+)(?:_test)?\\.go$`);

/** The declarations in a statement, which may group them in parentheses. */
function specsIn(node: Syntax): Syntax[] {
  return node.children.flatMap((child) =>
    child.type.endsWith('_list') ? child.children : [child],
  );
}

/** By convention the path's last element, less a version or a `go-`. One in the repository is read instead. */
function packageNameOf(path: string): string {
  return nameOf(path.replace(/[/.]v\d+$/, '')).replace(/^go-|[-.]go$/, '');
}

function addImport({ locals, references }: Outline, spec: Syntax): void {
  const from = spec.get('path')?.text.slice(1, -1) ?? '';
  const { line } = spec;
  const name = spec.get('name')?.text ?? packageNameOf(from);
  references.push({ from, names: [], line });
  if (name !== '_' && name !== '.')
    locals.push({
      name,
      line,
      target: { from },
      exclusiveIn: ['import'],
      isNamedByModule: !spec.get('name'),
    });
}

function typeWithMembers(spec: Syntax): Definition[] {
  const name = spec.get('name')?.text ?? '';
  const type = spec.get('type');
  const members =
    type?.type === 'interface_type' || type?.type === 'struct_type' ? specsIn(type) : [];
  const embeds = members.some((member) => !member.get('name'));
  // One that is declared as another named type has that type's fields.
  const borrows =
    typeNamedBy(type) !== undefined && !/^(?:string|bool|u?int\d*)$/.test(type?.text ?? '');
  return [
    { name, line: spec.line, closed: spec.type === 'type_spec' && !embeds && !borrows },
    ...members.flatMap((member) =>
      member.all('name').map(({ text, line }) => ({
        name: `${name}.${text}`,
        line,
        signatures: member.type === 'method_elem' ? [signatureOf(member)] : undefined,
      })),
    ),
  ];
}

function functionName(node: Syntax): string {
  const receiver = typeNamedBy(node.get('receiver')?.children[0]?.get('type')) ?? [];
  return [...receiver, node.get('name')?.text].join('.');
}

function definitionsOf(node: Syntax): Definition[] {
  switch (node.type) {
    case 'function_declaration':
    case 'method_declaration':
      return [{ name: functionName(node), line: node.line, signatures: [signatureOf(node)] }];
    case 'type_declaration':
      return specsIn(node).flatMap(typeWithMembers);
    case 'var_declaration':
    case 'const_declaration':
      return specsIn(node)
        .flatMap((spec) => spec.all('name'))
        .map(({ text, line }) => ({ name: text, line }));
    default:
      return [];
  }
}

export function outline(root: Syntax, path: string): Outline {
  const clause = root.ofType('package_clause');
  const constraint =
    /^\/\/(?:go:build| \+build) (.*?)\s*$/m.exec(clause?.preamble ?? '')?.[1] ?? '';
  // Two files are sure to be built together only under the same conditions.
  const exclusiveIn = [`${PLATFORM_SUFFIX.exec(path)?.[1] ?? ''} ${constraint}`];
  const result: Outline = {
    locals: [],
    exports: root.children
      .flatMap(definitionsOf)
      .filter(({ name }) => name !== 'init' && !/(?:^|\.)_$/.test(name))
      .map((definition) => ({ ...definition, exclusiveIn })),
    stars: [],
    open: false,
    moduleName: clause?.children[0]?.text,
    references: [],
    functions: root.children
      .filter((node) => node.get('body'))
      .map((node) => ({ name: functionName(node), first: node.line, last: node.lastLine })),
  };
  if (constraint === 'ignore') result.variant = nameOf(path);
  else if (clause?.text.endsWith('_test')) result.variant = 'test';

  for (const node of root.children.filter(({ type }) => type === 'import_declaration')) {
    for (const spec of specsIn(node)) addImport(result, spec);
  }
  const file = mentionsIn(root);
  const references = [...result.references, ...file.references()];
  return { ...result, references, innerNames: file.innerNames };
}
