import { ensure, mapValues } from '../../shared/collections.js';
import { randomId } from '../../shared/node/ids.js';
import type { Change } from '../../shared/presence.js';
import { batched } from '../platform/waiting.js';
import { type GitConfig, readConfig } from './config.js';
import { gitFields, inRecords } from './run.js';
import type { ObjectStore } from './store.js';

export interface Attributes {
  merge: Change['merge'];
  keeps: Change['keeps'];
  /** A clean filter stands between the file and what git stores. */
  filtered: boolean;
  /** git changes more than line ends when it stores the file. */
  recoded: boolean;
  /** `auto`: git stores CRLF as LF, unless the file is binary or was committed with CRLF. */
  text: boolean | 'auto';
  generated: boolean;
}

/** Reads the attributes of one worktree. */
export class AttributeReader {
  /** Another one once any attribute may have changed. */
  id: string = randomId();

  private readonly ask = batched(async (lists: string[][]) => {
    const all = await this.askGit(lists.flat());
    return lists.map(() => all);
  });

  constructor(private readonly store: ObjectStore) {}

  /** An attributes file or a setting has changed. */
  changed(): void {
    this.id = randomId();
  }

  /** Paths that are not known yet are asked about in one process. */
  async read(paths: string[]): Promise<(path: string) => Attributes> {
    const plain = attributesOf(new Map(), await readConfig(this.store.checkout));
    const found = await this.store.cache.loadEach(`attributes ${this.id}`, paths, this.ask);
    return (path) => found.get(path) ?? plain;
  }

  private async askGit(paths: string[]): Promise<Map<string, Attributes>> {
    const { checkout } = this.store;
    const input = paths.map((path) => `${path}\0`).join('');
    const fields = await gitFields(checkout, ['check-attr', '-z', '--stdin', '--all'], { input });
    const config = await readConfig(checkout);
    const values = new Map<string, Map<string, string>>();
    for (const [path = '', name = '', value = ''] of inRecords(fields, 3)) {
      ensure(values, path, () => new Map()).set(name, value);
    }
    return mapValues(values, (set) => attributesOf(set, config));
  }
}

function attributesOf(values: Map<string, string>, config: GitConfig): Attributes {
  const filtered = config.filters.has(values.get('filter') ?? '');
  const driver = values.get('merge') ?? config.defaultDriver;
  const merge = mergeOf(driver, config);
  return {
    merge: filtered && merge !== 'binary' ? 'custom' : merge,
    keeps: config.drivers.get(driver),
    filtered,
    recoded: values.get('ident') === 'set' || values.has('working-tree-encoding'),
    text: textOf(values, config),
    generated: ['set', 'true'].includes(values.get('linguist-generated') ?? ''),
  };
}

function textOf(values: Map<string, string>, { convertsLineEnds }: GitConfig): Attributes['text'] {
  const text = values.get('text') ?? values.get('crlf');
  if (text !== undefined) return text === 'auto' ? text : text !== 'unset';
  return values.has('eol') || (convertsLineEnds && 'auto');
}

function mergeOf(driver: string, { drivers }: GitConfig): Change['merge'] {
  if (drivers.has(driver)) return 'custom';
  if (driver === 'unset' || driver === 'binary') return 'binary';
  return driver === 'union' ? driver : undefined;
}
