/** Walks a module. Everything that its top level binds, imports included, can be imported from it. */
import { Block } from '../blocks.js';
import type { Definition, Outline } from '../language.js';
import type { Syntax } from '../syntax.js';
import { argumentsOf, decoratorsOf, dottedName, patternOf, signatureOf } from './nodes.js';
import {
  addImports,
  classDefinition,
  exclusiveIn,
  publicNames,
  withTypeParameters,
} from './statements.js';

const TARGET_LISTS =
  /^(?:pattern_list|as_pattern_target|(?:tuple|list)(?:_splat)?(?:_pattern)?|parenthesized_expression)$/;
const TESTS = ['hasattr', 'isinstance'];
const SETTERS = ['setattr', '__setattr__'];
/** With one of these, an instance may have any attribute. */
const OPENERS = ['__getattr__', '__getattribute__', '__new__'];
const COMPREHENSIONS = /_comprehension$|^generator_expression$/;

interface Context {
  block: Block;
  /** The top-level class whose body or method this is. */
  owner?: Definition;
  /** In such a method, its first parameter. */
  receiver?: string;
  /** Names that the function declares `global`. */
  globals: Set<string>;
}

class Walk {
  readonly result: Outline = {
    locals: [],
    exports: [],
    stars: [],
    open: false,
    references: [],
    functions: [],
  };

  visit(node: Syntax | undefined, context: Context): void {
    if (!node) return;
    const names = dottedName(node);
    if (names) {
      context.block.mention(node, names);
      return;
    }
    const rest = this.handle(node, context);
    const inner = COMPREHENSIONS.test(node.type) ? context.block.inner('block') : context.block;
    for (const child of rest) this.visit(child, { ...context, block: inner });
  }

  /** Returns the children that are left to visit. */
  private handle(node: Syntax, context: Context): Syntax[] {
    const except = (field: string): Syntax[] => node.children.filter((one) => one.field !== field);
    switch (node.type) {
      case 'import_statement':
      case 'import_from_statement':
        for (const definition of addImports(this.result, node)) this.define(definition, context);
        return [];
      case 'future_import_statement':
        return [];
      case 'function_definition':
      case 'lambda':
        this.visitFunction(node, context);
        return [];
      case 'class_definition':
        this.visitClass(node, context);
        return [];
      case 'global_statement':
        for (const { text } of node.children) context.globals.add(text);
        return [];
      case 'assignment': {
        const value = node.get('right');
        const made = value?.type === 'call' ? value.get('function') : undefined;
        this.assign(node.get('left'), context, dottedName(node.get('type') ?? made));
        return except('left');
      }
      case 'augmented_assignment':
        if (context.block.kind === 'function') this.assign(node.get('left'), context);
        return node.children;
      case 'for_statement':
      case 'for_in_clause':
        this.assign(node.get('left'), context);
        return except('left');
      case 'named_expression':
        this.assign(node.get('name'), { ...context, block: context.block.owner });
        return except('name');
      case 'as_pattern':
      case 'splat_pattern':
        this.assign(node.children.at(-1), context);
        return node.children.slice(0, -1);
      case 'case_pattern':
      case 'keyword_pattern': {
        const last = node.children.at(-1);
        if (last?.type !== 'dotted_name' || last.children.length > 1) return last ? [last] : [];
        this.assign(last.children[0], context);
        return [];
      }
      case 'type_alias_statement': {
        const name = node.get('left')?.children[0];
        this.assign(name?.children[0] ?? name, context);
        return name?.type === 'identifier' ? except('left') : [];
      }
      case 'keyword_argument':
        return except('name');
      case 'member_type':
        return node.children.slice(0, 1);
      case 'attribute': {
        const object = node.get('object');
        const type = object?.type === 'call' && dottedName(object.get('function'));
        if (type) context.block.mention(node, [...type, node.get('attribute')?.text ?? '']);
        return except('attribute');
      }
      case 'call': {
        const names = dottedName(node.get('function'));
        if (!names) return node.children;
        context.block.mention(node, names, { called: true, arguments: argumentsOf(node) });
        if (TESTS.includes(names.join()))
          context.block.test(node, dottedName(node.get('arguments')?.children[0]));
        if (SETTERS.includes(names.at(-1) ?? '') && context.owner) context.owner.closed = false;
        return except('function');
      }
      default:
        return node.children;
    }
  }

  private define(definition: Definition, context: Context, type?: string[]): void {
    const { block, owner, globals } = context;
    const { name } = definition;
    if (!globals.has(name)) block.bind(name, type);
    if (block.kind === 'file' || globals.has(name)) this.result.exports.push(definition);
    else if (block.kind === 'class' && owner) this.addMember(owner, definition);
  }

  private addMember(owner: Definition, member: Definition): void {
    if (OPENERS.includes(member.name)) owner.closed = false;
    // `object` has most of these, so to remove one takes nothing away.
    if (/^__.*__$/.test(member.name)) return;
    this.result.exports.push({ ...member, name: `${owner.name}.${member.name}` });
  }

  private assign(target: Syntax | undefined, context: Context, type?: string[]): void {
    if (!target) return;
    const { line } = target;
    const [head, member, deeper] = dottedName(target) ?? [];
    if (target.type === 'identifier') this.define({ name: target.text, line }, context, type);
    else if (TARGET_LISTS.test(target.type)) {
      for (const part of target.children) this.assign(part, context);
    } else if (context.owner && member && head === context.receiver && !deeper) {
      this.addMember(context.owner, { name: member, line });
    } else {
      context.block.assign(target, dottedName(target));
      this.visit(target.get('object') ?? target, context);
    }
  }

  private visitFunction(node: Syntax, context: Context): void {
    const name = node.get('name')?.text;
    const isMethod = context.block.kind === 'class';
    const owner = context.owner;
    if (name !== undefined) {
      const signature = signatureOf(node, isMethod);
      const signatures = signature && [signature];
      this.define({ name, line: node.line, signatures, exclusiveIn: exclusiveIn(node) }, context);
      if (isMethod && owner && name === '__init__')
        owner.signatures &&= decoratorsOf(node).length === 0 ? signatures : undefined;
      if (isMethod && owner && name === '__new__') owner.signatures = undefined;
      const label = isMethod && owner ? `${owner.name}.${name}` : name;
      this.result.functions.push({ name: label, first: node.line, last: node.lastLine });
    }

    const around = { ...context, block: withTypeParameters(node, context.block) };
    const inner = { ...context, block: around.block.inner('function'), globals: new Set<string>() };
    const hasReceiver = isMethod && !decoratorsOf(node).includes('staticmethod');
    for (const [index, parameter] of (node.get('parameters')?.children ?? []).entries()) {
      const pattern = patternOf(parameter);
      const { text } = pattern.children[0] ?? pattern;
      const declared =
        pattern.type === 'identifier' ? dottedName(parameter.get('type')) : undefined;
      if (index === 0 && hasReceiver) inner.receiver = text;
      const isInstance = index === 0 && hasReceiver && owner && text === 'self';
      inner.block.bind(text, isInstance ? [owner.name] : declared);
      this.visit(parameter.get('type'), around);
      this.visit(parameter.get('value'), around);
    }
    this.visit(node.get('return_type'), around);
    this.visit(node.get('body'), inner);
  }

  private visitClass(node: Syntax, context: Context): void {
    const definition = classDefinition(node);
    this.define(definition, context);
    const around = withTypeParameters(node, context.block);
    this.visit(node.get('superclasses'), { ...context, block: around });
    const owner = context.block.kind === 'file' ? definition : undefined;
    this.visit(node.get('body'), { block: around.inner('class'), owner, globals: new Set() });
  }
}

export function outline(root: Syntax, path: string): Outline {
  const walk = new Walk();
  const file = new Block();
  walk.visit(root, { block: file, globals: new Set() });
  const { exports, references } = walk.result;
  const mentioned = file.references();

  const listed = publicNames(root);
  for (const definition of exports) {
    const { name } = definition;
    definition.skippedByStar = listed ? !listed.has(name) : name.startsWith('_');
    // A stub repeats what its module defines.
    if (path.endsWith('.pyi')) definition.exclusiveIn &&= definition.exclusiveIn.map(() => 'stub');
  }
  const open =
    exports.some(({ name }) => name === '__getattr__') ||
    mentioned.some(({ names, called }) => called && names.join() === 'globals');
  return {
    ...walk.result,
    open,
    innerNames: file.innerNames,
    references: [...references, ...mentioned],
  };
}
