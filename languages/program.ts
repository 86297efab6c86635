/** One language's scopes in one tree, and what a name in them stands for. */
import { ensure, groupBy } from '../shared/collections.js';
import { type Files, joinPath, stemOf } from './files.js';
import type { Definition, Language } from './language.js';
import type { Outlines, ParsedFile } from './outlines.js';

/** A file's own top level, or a module's exports. */
export interface ScopeId {
  kind: 'file' | 'module';
  id: string;
}

export interface Placed extends Definition {
  path: string;
}

export interface Scope extends ScopeId {
  paths: string[];
  names: Map<string, Placed[]>;
  stars: { path: string; specifier: string }[];
  open: boolean;
}

export interface Found {
  name: string;
  /** The scope that was asked, and each that a star led to. The last has the definitions. */
  scopes: Scope[];
  definitions: Placed[];
}

const VARIANT = '\0';

export class Program {
  private readonly files = new Map<string, Promise<ParsedFile | undefined>>();
  private readonly scopes = new Map<string, Promise<Scope | undefined>>();
  private readonly imports = new Map<string, Promise<string | undefined>>();

  constructor(
    readonly language: Language,
    readonly tree: Files,
    private readonly outlines: Outlines,
  ) {}

  /** The same language, in another tree. */
  over(tree: Files): Program {
    return new Program(this.language, tree, this.outlines);
  }

  file(path: string): Promise<ParsedFile | undefined> {
    return ensure(this.files, path, async () => {
      const blob = await this.tree.blobOf(path);
      if (blob === undefined) return undefined;
      return this.outlines.of(this.language, path, blob, () => this.tree.read(path));
    });
  }

  async moduleOf(path: string): Promise<string> {
    const variant = (await this.file(path))?.variant;
    return this.language.moduleOf(path) + (variant ? VARIANT + variant : '');
  }

  scope({ kind, id }: ScopeId): Promise<Scope | undefined> {
    return ensure(this.scopes, `${kind} ${id}`, () =>
      kind === 'file' ? this.fileScope(id) : this.moduleScope(id),
    );
  }

  module(id: string | undefined): Promise<Scope | undefined> | undefined {
    return id === undefined ? undefined : this.scope({ kind: 'module', id });
  }

  /** The module that an import means, if the repository has it. */
  resolve(importer: string, specifier: string): Promise<string | undefined> {
    return ensure(this.imports, `${importer}\0${specifier}`, async () => {
      const stem = this.language.stemNamedBy?.(importer, specifier);
      for (const id of await this.language.candidates(this.tree, importer, specifier)) {
        const paths = await this.language.filesOf(this.tree, id);
        if (paths && (stem === undefined || paths.map(stemOf).includes(stem))) return id;
      }
      return undefined;
    });
  }

  async hasModule(id: string): Promise<boolean> {
    return (await this.language.filesOf(this.tree, id.split(VARIANT)[0] ?? id)) !== undefined;
  }

  async hasStandIn(id: string): Promise<boolean> {
    return (await this.language.hasStandIn?.(this.tree, id)) === true;
  }

  async submodule(module: string, name: string): Promise<string | undefined> {
    const id = joinPath(module, name);
    return this.language.hasSubmodules && (await this.hasModule(id)) ? id : undefined;
  }

  async find(scope: Scope, name: string, seen = new Set<Scope>()): Promise<Found | undefined> {
    if (seen.has(scope)) return undefined;
    const definitions = scope.names.get(name);
    if (definitions) {
      const hidden = seen.size > 0 && definitions.some(({ skippedByStar }) => skippedByStar);
      return hidden ? undefined : { name, scopes: [scope], definitions };
    }
    seen.add(scope);
    for (const starred of await this.starsOf(scope)) {
      const found = starred && (await this.find(starred, name, seen));
      if (found) return { ...found, scopes: [scope, ...found.scopes] };
    }
    return undefined;
  }

  /** What a bare name means in a file. */
  async findInFile(path: string, name: string): Promise<Found | undefined> {
    const file = await this.scope({ kind: 'file', id: path });
    const local = file && (await this.find(file, name));
    if (local || !this.language.seesOwnModule) return local;
    const module = await this.module(await this.moduleOf(path));
    return module && this.find(module, name);
  }

  /** The scope and all that its stars reach. Undefined stands for one outside the repository. */
  async reachedFrom(scope: Scope): Promise<Set<Scope | undefined>> {
    const reached = new Set<Scope | undefined>([scope]);
    for (const next of reached) {
      for (const starred of next ? await this.starsOf(next) : []) reached.add(starred);
    }
    return reached;
  }

  private starsOf({ stars }: Scope): Promise<(Scope | undefined)[]> {
    return Promise.all(
      stars.map(async ({ path, specifier }) => this.module(await this.resolve(path, specifier))),
    );
  }

  private async moduleNameOf(
    importer: string,
    { target }: Definition,
  ): Promise<string | undefined> {
    const module = await this.resolve(importer, target?.from ?? '');
    const paths = module === undefined ? [] : await this.language.filesOf(this.tree, module);
    for (const path of paths ?? []) {
      const file = await this.file(path);
      if (file && file.variant === undefined) return file.moduleName;
    }
    return undefined;
  }

  private async fileScope(path: string): Promise<Scope | undefined> {
    const file = await this.file(path);
    if (!file) return undefined;
    const placed: Placed[] = [];
    for (const definition of file.locals) {
      const declared = definition.isNamedByModule && (await this.moduleNameOf(path, definition));
      placed.push({ ...definition, name: declared || definition.name, path });
    }
    const names = groupBy(placed, ({ name }) => name);
    return { kind: 'file', id: path, paths: [path], names, stars: [], open: false };
  }

  private async moduleScope(id: string): Promise<Scope | undefined> {
    const [plain = id, variant] = id.split(VARIANT);
    const paths = await this.language.filesOf(this.tree, plain);
    if (!paths) return undefined;
    const scope: Scope = { kind: 'module', id, paths, names: new Map(), stars: [], open: false };
    for (const path of paths) {
      const file = await this.file(path);
      if (!file || file.variant !== variant) continue;
      for (const definition of file.exports) {
        ensure(scope.names, definition.name, () => []).push({ ...definition, path });
      }
      scope.stars.push(...file.stars.map((specifier) => ({ path, specifier })));
      scope.open ||= file.open;
    }
    return scope;
  }
}
