/** Walks a file's blocks for what they declare and mention. */
import { Block } from '../blocks.js';
import type { FunctionSpan, Reference } from '../language.js';
import type { Syntax } from '../syntax.js';
import {
  argumentsOf,
  declaredBy,
  declaredType,
  dottedName,
  FUNCTION_VALUES,
  isValue,
  loadedBy,
  moduleValue,
  wordIn,
} from './nodes.js';

const HOISTED_FUNCTIONS = ['function_declaration', 'generator_function_declaration'];
const FUNCTIONS = new Set([
  ...FUNCTION_VALUES,
  ...HOISTED_FUNCTIONS,
  ...['method_definition', 'function_signature', 'method_signature', 'abstract_method_signature'],
  ...['call_signature', 'construct_signature', 'function_type', 'constructor_type'],
]);
const CLASSES = new Set(['class', 'class_declaration', 'abstract_class_declaration']);
const BLOCKS = new Set([
  ...['statement_block', 'switch_body', 'for_statement', 'for_in_statement', 'catch_clause'],
  ...['conditional_type', 'index_signature', 'enum_body', 'tuple_type'],
]);
const DECLARATIONS = new Set([
  ...HOISTED_FUNCTIONS,
  ...['function_signature', 'class_declaration', 'abstract_class_declaration', 'enum_declaration'],
  ...['interface_declaration', 'type_alias_declaration', 'internal_module', 'module'],
]);
const ELEMENTS = new Set(['jsx_opening_element', 'jsx_self_closing_element']);

export class Mentions {
  readonly functions: FunctionSpan[] = [];
  private readonly loads: Reference[] = [];
  private readonly file = new Block();
  /** Inside `try`, where a module may be expected to be missing. */
  private guarded = 0;
  /** The top-level class around the walk. */
  private className: string | undefined;

  constructor(root: Syntax) {
    this.visitAll(root.children, this.file);
  }

  get innerNames(): string[] {
    return this.file.innerNames;
  }

  references(): Reference[] {
    return [...this.loads, ...this.file.references()];
  }

  private visitAll(nodes: Syntax[], block: Block): void {
    for (const node of nodes) this.visit(node, block);
  }

  private visit(node: Syntax, block: Block): void {
    const names = dottedName(node);
    if (names) block.mention(node, names, { isValue: isValue(node) });
    else if (FUNCTIONS.has(node.type) || CLASSES.has(node.type) || DECLARATIONS.has(node.type))
      this.visitDeclaration(node, block);
    else this.visitOther(node, BLOCKS.has(node.type) ? block.inner('block') : block);
  }

  private visitOther(node: Syntax, block: Block): void {
    let rest = node.children;
    const declare = (pattern: Syntax | undefined, into: Block, type?: string[]): void => {
      const isPlain = pattern?.type === 'identifier';
      for (const { text } of declaredBy(pattern)) into.bind(text, isPlain ? type : undefined);
      if (isPlain) rest = rest.filter((child) => child !== pattern);
    };
    switch (node.type) {
      case 'import_statement':
      case 'jsx_closing_element':
        return;
      case 'export_statement':
        if (node.get('source')) return;
        break;
      case 'export_specifier':
        rest = node.all('name');
        break;
      case 'variable_declaration':
        for (const declarator of rest) {
          for (const { text } of declaredBy(declarator.get('name'))) block.owner.bind(text);
        }
        break;
      case 'variable_declarator':
        declare(node.get('name'), block, declaredType(node));
        this.noteDestructuring(node);
        this.noteFunction(node.get('name'), node.get('value'));
        break;
      case 'required_parameter':
      case 'optional_parameter':
        declare(node.get('pattern') ?? node.get('name'), block, declaredType(node));
        break;
      case 'for_in_statement':
        if (node.tokens.includes('var')) declare(node.get('left'), block.owner);
        else if (node.tokens.some((token) => token === 'const' || token === 'let'))
          declare(node.get('left'), block);
        break;
      case 'catch_clause':
      case 'index_signature':
        declare(node.get('parameter') ?? node.get('name'), block);
        break;
      case 'type_parameter':
      case 'mapped_type_clause':
        block.bind(node.get('name')?.text ?? '');
        break;
      case 'infer_type':
        // It is in force in the conditional type's branch, outside any function type around it.
        (block.kind === 'function' ? (block.parent ?? block) : block).bind(rest[0]?.text ?? '');
        break;
      case 'enum_body':
        for (const member of rest) block.bind((member.get('name') ?? member).text);
        break;
      case 'try_statement':
        this.guarded++;
        this.visitAll(node.all('body'), block);
        this.guarded--;
        rest = rest.filter(({ field }) => field !== 'body');
        break;
      case 'binary_expression':
        if (node.tokens.includes('instanceof')) block.test(node, dottedName(node.get('left')));
        if (node.tokens.includes('in')) block.test(node, dottedName(node.get('right')));
        break;
      case 'member_expression':
        this.noteLoad(moduleValue(rest[0]), node, rest.slice(-1));
        this.noteMemberOfNew(node, block);
        break;
      case 'call_expression':
      case 'new_expression':
        rest = this.noteCall(node, block);
        break;
      default:
        // A tag in lower case is the host's, whatever the file declares.
        if (ELEMENTS.has(node.type) && /^[a-z][^.]*$/.test(node.get('name')?.text ?? ''))
          rest = rest.filter(({ field }) => field !== 'name');
    }
    this.visitAll(rest, block);
  }

  private visitDeclaration(node: Syntax, outer: Block): void {
    const name = node.get('name');
    const block = outer.inner(FUNCTIONS.has(node.type) ? 'function' : 'block');
    if (name?.type.endsWith('identifier') && name.type !== 'property_identifier')
      (DECLARATIONS.has(node.type) ? outer : block).bind(name.text);
    const parameter = node.get('parameter');
    if (parameter) block.bind(parameter.text);

    const isMethod = node.parent?.type === 'class_body';
    const around = this.className;
    if (CLASSES.has(node.type)) {
      this.className = outer === this.file && node.type !== 'class' ? name?.text : undefined;
      block.bind('this', this.className === undefined ? undefined : [this.className]);
    } else if (node.type !== 'arrow_function' && !isMethod) block.bind('this');

    if (node.get('body') && FUNCTIONS.has(node.type) && name) {
      const owner = isMethod && around ? `${around}.` : '';
      this.functions.push({ name: owner + name.text, first: node.line, last: node.lastLine });
    }
    const isOwnName = (child: Syntax): boolean =>
      child === name && child.type !== 'computed_property_name';
    this.visitAll(
      node.children.filter((child) => !isOwnName(child)),
      block,
    );
    this.className = around;
  }

  /** Returns the children that are left to visit. */
  private noteCall(call: Syntax, block: Block): Syntax[] {
    this.noteLoad(loadedBy(call), call, []);
    const callee = call.get('function') ?? call.get('constructor');
    const names = dottedName(callee);
    if (!callee || !names) return call.children;
    block.mention(callee, names, { called: true, arguments: argumentsOf(call), isValue: true });
    return call.children.filter((child) => child !== callee);
  }

  private noteMemberOfNew(node: Syntax, block: Block): void {
    const [object, member] = [node.get('object'), node.get('property')];
    const type = object?.type === 'new_expression' && dottedName(object.get('constructor'));
    if (type && member) block.mention(node, [...type, member.text]);
  }

  private noteDestructuring(declarator: Syntax): void {
    const pattern = declarator.get('name');
    if (pattern?.type !== 'object_pattern') return;
    for (const property of pattern.children) {
      const shorthand = property.type === 'shorthand_property_identifier_pattern';
      const key = shorthand ? property : property.get('key');
      const binds = (property.get('value') ?? property).text;
      if (key) this.noteLoad(moduleValue(declarator.get('value')), key, [key], binds);
    }
  }

  private noteLoad(from: string | undefined, at: Syntax, names: Syntax[], binds?: string): void {
    if (from === undefined || this.guarded > 0) return;
    this.loads.push({ from, names: names.map(wordIn), line: at.line, binds });
  }

  private noteFunction(name: Syntax | undefined, value: Syntax | undefined): void {
    if (name?.type !== 'identifier' || !value || !FUNCTION_VALUES.has(value.type)) return;
    this.functions.push({ name: name.text, first: name.line, last: value.lastLine });
  }
}
