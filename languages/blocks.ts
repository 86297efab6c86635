/** Block scopes within one file: which mentions are left once every inner declaration is known. */
import { ensure, groupBy } from '../shared/collections.js';
import type { Reference } from './language.js';
import type { Syntax } from './syntax.js';

interface Binding {
  /** The offset from which it is in force. */
  from: number;
  /** The type that the source gives it by name. */
  type?: string[];
}

type Kind = 'file' | 'function' | 'block' | 'class';
type Call = Pick<Reference, 'called' | 'arguments' | 'isValue'>;

interface Mention {
  block: Block;
  at: Syntax;
  names: string[];
  call: Call;
}

const ANY_NAME = '*';

export class Block {
  private readonly bindings = new Map<string, Binding[]>();
  private readonly mentions: Mention[];
  private readonly doubts: Omit<Mention, 'call'>[];
  /** Those that a function or a block declares, once for each declaration. */
  readonly innerNames: string[];

  constructor(
    readonly kind: Kind = 'file',
    readonly parent?: Block,
  ) {
    this.mentions = parent?.mentions ?? [];
    this.doubts = parent?.doubts ?? [];
    this.innerNames = parent?.innerNames ?? [];
  }

  inner(kind: Kind): Block {
    return new Block(kind, this);
  }

  /** The nearest function, class or file. */
  get owner(): Block {
    return this.kind === 'block' && this.parent ? this.parent.owner : this;
  }

  bind(name: string, type?: string[], from = 0): void {
    ensure(this.bindings, name, () => []).push({ from, type });
    if (this.parent && this.kind !== 'class') this.innerNames.push(name);
  }

  mention(at: Syntax, names: string[], call: Call = {}): void {
    this.mentions.push({ block: this, at, names, call });
  }

  /** The code asks for the value's class or for a member, so it may use members that its type lacks. */
  test(at: Syntax, names: string[] | undefined): void {
    if (names) this.doubts.push({ block: this, at, names: [...names, ANY_NAME] });
  }

  /** The code gives the value that member, which its type then need not have. */
  assign(at: Syntax, names: string[] | undefined): void {
    if (names) this.doubts.push({ block: this, at, names });
  }

  /** Call it last, since a declaration may follow a mention of it. */
  references(): Reference[] {
    const doubts = groupBy(
      this.doubts,
      ({ block, at, names }) => block.find(names[0] ?? '', at.start)?.bindings ?? names[0],
    );
    return this.mentions.flatMap(({ block, at, names, call }) => {
      const [head = '', member] = names;
      const declared = block.find(head, at.start);
      const isInDoubt = ({ names: value }: Pick<Mention, 'names'>): boolean =>
        value.length <= names.length &&
        value.every((name, place) => name === ANY_NAME || name === names[place]);
      if (doubts.get(declared?.bindings ?? head)?.some(isInDoubt)) return [];
      const found: Reference[] = [];
      if (!declared || declared.block.kind === 'file')
        found.push({ names, line: at.line, ...call });

      const type = declared?.bindings.length === 1 ? declared.bindings[0]?.type : undefined;
      if (type && member && declared?.block.isFree(type[0] ?? '', at.start)) {
        found.push({ names: type, member, line: at.line, ...(names.length === 2 && call) });
      }
      return found;
    });
  }

  private isFree(name: string, at: number): boolean {
    return (this.find(name, at)?.block.kind ?? 'file') === 'file';
  }

  private find(name: string, at: number): { block: Block; bindings: Binding[] } | undefined {
    let inFunction = false;
    for (let block: Block | undefined = this; block; block = block.parent) {
      // A method does not see the names in its class's body.
      const hidden = inFunction && block.kind === 'class';
      const bindings = hidden ? undefined : block.bindings.get(name);
      if (bindings?.some(({ from }) => from <= at)) return { block, bindings };
      inFunction ||= block.kind === 'function';
    }
    return undefined;
  }
}
