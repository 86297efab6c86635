import type { Change } from '../../shared/presence.js';
import type { Checkout } from './checkout.js';
import { readConfig } from './config.js';
import { PathCache } from './path-cache.js';
import { gitFields } from './run.js';

export interface Attributes {
  merge: Change['merge'];
  /** A clean filter stands between the file and what git stores. */
  filtered: boolean;
  /** git changes more than line ends when it stores the file. */
  recoded: boolean;
  /** Marked `-diff`, though git merges it by lines all the same. */
  undiffed: boolean;
  generated: boolean;
}

export const PLAIN: Attributes = {
  merge: undefined,
  filtered: false,
  recoded: false,
  undiffed: false,
  generated: false,
};

export class AttributeCache {
  private cache = new PathCache((paths) => this.ask(paths));

  constructor(private readonly checkout: Checkout) {}

  /** Undefined for a path that has none. */
  read(paths: string[]): Promise<ReadonlyMap<string, Attributes | undefined>> {
    return this.cache.read(paths);
  }

  forget(): void {
    this.cache = new PathCache((paths) => this.ask(paths));
  }

  private async ask(paths: string[]): Promise<Map<string, Attributes>> {
    const { filters } = await readConfig(this.checkout);
    const fields = await gitFields(this.checkout, ['check-attr', '-z', '--stdin', '--all'], {
      input: paths.map((path) => `${path}\0`).join(''),
    });
    const values = new Map<string, Map<string, string>>();
    for (let index = 0; index + 3 <= fields.length; index += 3) {
      const [path = '', name = '', value = ''] = fields.slice(index, index + 3);
      values.set(path, (values.get(path) ?? new Map()).set(name, value));
    }
    return new Map([...values].map(([path, set]) => [path, attributesOf(set, filters)]));
  }
}

function attributesOf(values: Map<string, string>, filters: ReadonlySet<string>): Attributes {
  const filtered = filters.has(values.get('filter') ?? '');
  return {
    merge: mergeOf(values.get('merge') ?? 'text') ?? (filtered ? 'custom' : undefined),
    filtered,
    recoded: values.get('ident') === 'set' || values.has('working-tree-encoding'),
    undiffed: values.get('diff') === 'unset',
    generated: ['set', 'true'].includes(values.get('linguist-generated') ?? ''),
  };
}

function mergeOf(driver: string): Change['merge'] {
  if (driver === 'unset' || driver === 'binary') return 'binary';
  return driver === 'set' || driver === 'text' ? undefined : 'custom';
}
