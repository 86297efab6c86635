/** Parses text into plain objects, so that no tree outlives the call in the parser's memory. */
import { Language as Grammar, Parser, type TreeCursor } from 'web-tree-sitter';
import { ensure } from '../shared/collections.js';

const PARSE_MILLISECONDS = 2_000;
/** The walks over a tree are recursive. */
const MAX_DEPTH = 1_000;

export class Syntax {
  /** Named nodes only, without comments. */
  readonly children: Syntax[] = [];
  /** Keywords and punctuation. */
  readonly tokens: string[] = [];
  parent: Syntax | undefined;

  constructor(
    readonly type: string,
    readonly field: string | null,
    readonly start: number,
    readonly end: number,
    private readonly source: Source,
  ) {}

  get text(): string {
    return this.source.between(this.start, this.end);
  }

  get line(): number {
    return this.source.lineAt(this.start);
  }

  get lastLine(): number {
    return this.source.lineAt(this.end - 1);
  }

  /** All of the file that comes before this node. */
  get preamble(): string {
    return this.source.text.slice(0, this.start);
  }

  /** Outermost first. */
  get ancestors(): Syntax[] {
    return this.parent ? [...this.parent.ancestors, this.parent] : [];
  }

  get(field: string): Syntax | undefined {
    return this.children.find((child) => child.field === field);
  }

  all(field: string): Syntax[] {
    return this.children.filter((child) => child.field === field);
  }

  ofType(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type);
  }
}

class Source {
  private readonly lineStarts: number[];
  private readonly copies = new Map<string, string>();

  constructor(readonly text: string) {
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  }

  /** A copy, since a slice would keep the whole text alive for as long as its outline is cached. */
  between(start: number, end: number): string {
    const slice = this.text.slice(start, end);
    return ensure(this.copies, slice, () => Buffer.from(slice).toString());
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export interface Parsed {
  root: Syntax;
  errors: Syntax[];
}

function copyTree(cursor: TreeCursor, source: Source, hasError: boolean): Parsed | undefined {
  const nodeHere = (type: string): Syntax =>
    new Syntax(type, cursor.currentFieldName, cursor.startIndex, cursor.endIndex, source);
  const root = nodeHere(cursor.nodeType);
  const errors: Syntax[] = root.type === 'ERROR' ? [root] : [];
  const parents = [root];
  let more = cursor.gotoFirstChild();
  while (more) {
    const parent = parents.at(-1) ?? root;
    const type = cursor.nodeType;
    if (hasError && (type === 'ERROR' || cursor.nodeIsMissing))
      errors.push(Object.assign(nodeHere(type), { parent }));
    if (!cursor.nodeIsNamed) parent.tokens.push(type);
    else if (type !== 'comment') {
      const node = nodeHere(type);
      node.parent = parent;
      parent.children.push(node);
      if (cursor.gotoFirstChild()) {
        if (parents.push(node) > MAX_DEPTH) return undefined;
        continue;
      }
    }
    while (more && !cursor.gotoNextSibling()) {
      parents.pop();
      more = parents.length > 0 && cursor.gotoParent();
    }
  }
  // A cursor passes over an implied semicolon that is missing, which leaves the tree as it should be.
  return { root, errors };
}

/** Gives the path of one of the parser's `.wasm` files. */
export type WasmLocator = (file: string) => string;

export class Parsers {
  private runtime: Promise<void> | undefined;
  private readonly byGrammar = new Map<string, Promise<Parser>>();

  constructor(private readonly locate: WasmLocator) {}

  /** Undefined for text that takes too long or nests too deeply. */
  async parse(grammar: string, text: string): Promise<Parsed | undefined> {
    const parser = await this.load(grammar);
    const deadline = performance.now() + PARSE_MILLISECONDS;
    const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
    if (!tree) {
      parser.reset();
      return undefined;
    }
    const cursor = tree.walk();
    try {
      return copyTree(cursor, new Source(text), tree.rootNode.hasError);
    } finally {
      cursor.delete();
      tree.delete();
    }
  }

  private load(grammar: string): Promise<Parser> {
    return ensure(this.byGrammar, grammar, async () => {
      this.runtime ??= Parser.init({ locateFile: this.locate });
      await this.runtime;
      const language = await Grammar.load(this.locate(`tree-sitter-${grammar}.wasm`));
      return new Parser().setLanguage(language);
    });
  }
}
