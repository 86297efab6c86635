/** What a language tells the rest of this folder. See docs/adding-a-language.md. */
import type { Arguments, Signature } from '../shared/names/facts.js';
import type { Files } from './files.js';
import type { Syntax } from './syntax.js';

/** What an import or an alias stands for. */
export interface Target {
  /** A module, as the source spells it. Without one, `name` is in the same file. */
  from?: string;
  /** Without one, the target is the module itself. */
  name?: string;
}

export interface Definition {
  /** A member is `Type.member`. */
  name: string;
  line: number;
  target?: Target;
  /** The ways to call it, where they are known for certain. */
  signatures?: Signature[];
  /** Two definitions of one name clash if they have one of these in common. */
  exclusiveIn?: string[];
  /** A type that has no members but those listed: it inherits and generates none. */
  closed?: boolean;
  /** `export *` and the like do not pass it on. */
  skippedByStar?: boolean;
  /** An import that may be used as a type, and not as a value. */
  isTypeOnly?: boolean;
  /** An import that takes the name which its module declares. `name` is a guess at that. */
  isNamedByModule?: boolean;
}

/** A mention of something that no function or block around it declares. */
export interface Reference {
  /** For an import: the module in which `names` start. Otherwise they start in the file. */
  from?: string;
  /** `a.b.c` is three names. */
  names: string[];
  /** A member of a value whose type is `names`. */
  member?: string;
  /** For an import: the name that it gives to the file. */
  binds?: string;
  line: number;
  called?: boolean;
  /** In a language with imports of types alone: it needs the value. */
  isValue?: boolean;
  /** Where they can be counted. */
  arguments?: Arguments;
}

export interface FunctionSpan {
  name: string;
  first: number;
  last: number;
}

/** All that is kept of a parsed file. It may depend on the file's name, but not on its folder. */
export interface Outline {
  /** Top-level names that only this file sees. */
  locals: Definition[];
  /** Names that the file adds to its module. */
  exports: Definition[];
  /** Modules all of whose names it passes on. */
  stars: string[];
  /** It may export names that are not listed. */
  open: boolean;
  /** It does not belong to the module that its path suggests, but to this variant of it. */
  variant?: string;
  /** The name that it declares for its module. */
  moduleName?: string;
  /** Parameters and local variables, once for each declaration. */
  innerNames?: string[];
  /** Other files see its `locals` without an import. */
  isGlobal?: boolean;
  references: Reference[];
  functions: FunctionSpan[];
}

export interface Language {
  /** The grammar is `tree-sitter-NAME.wasm`. */
  grammarOf(path: string): string;
  /** Whether an error in the tree leaves the file's definitions certain. */
  tolerates?(error: Syntax): boolean;
  outline(root: Syntax, path: string): Outline;
  /** Whether a file sees its module's exports without importing them. */
  seesOwnModule: boolean;
  /** Whether `module.name` can be a module of its own. */
  hasSubmodules: boolean;
  /** Whether the name means something even where nothing defines it. */
  isBuiltin(name: string): boolean;
  /** Whether the file has a say in where imports lead. */
  isSettings(path: string): boolean;
  /** The part of such a file that does. */
  routesIn(text: string): unknown;
  /** A module's id is a path that stays the same for as long as its imports would. */
  moduleOf(path: string): string;
  /** Undefined if there is no such module. */
  filesOf(files: Files, module: string): Promise<string[] | undefined>;
  /** Whether a file that is not among those, such as data or another platform's, may answer for it. */
  hasStandIn?(files: Files, module: string): Promise<boolean>;
  /** The file's `stemOf`, for an import that can mean no other file of its module. */
  stemNamedBy?(importer: string, specifier: string): string | undefined;
  /** The modules that an import may mean, likeliest first. They need not exist. */
  candidates(files: Files, importer: string, specifier: string): Promise<string[]>;
}
