/** Follows one reference through scopes and imports to everything that it depends on. */
import type { Definition, Reference } from './language.js';
import type { Found, Program } from './program.js';

export interface Trace {
  /** The name at which it starts, in the file's own scopes. */
  head?: Found;
  /** The modules that it names. */
  modules: string[];
  /** The exports and members that it names after its head. */
  named: Found[];
  /** The aliases on its way. */
  passed: Found[];
  /** The definition at its end, behind every alias. */
  end?: Found;
  /** The word at which it led nowhere. */
  missing?: string;
  /** The module or the type that lacked that word, unless it was the first. */
  soughtIn?: string | Found;
}

/** A module's id, or definitions that are no alias. */
type Place = string | Found | undefined;

/** Aliases may form a circle. */
const MAX_ALIASES = 16;

/** The word by which an import names a module. */
export function wordOf(specifier: string): string {
  return /([^./]*)(?:\.[cm]?[jt]sx?)?\/?$/.exec(specifier)?.[1] ?? '';
}

async function inModule(program: Program, id: string, name: string): Promise<Place> {
  const module = await program.module(id);
  return (module && (await program.find(module, name))) ?? program.submodule(id, name);
}

async function behindAliases(program: Program, start: Place, passed: Found[]): Promise<Place> {
  let place = start;
  for (let hops = 0; hops < MAX_ALIASES && typeof place === 'object'; hops++) {
    const [first, ...others] = place.definitions;
    if (!first || place.definitions.every(({ target }) => !target)) return place;
    const spelling = JSON.stringify(first.target);
    if (others.some(({ target }) => JSON.stringify(target) !== spelling)) return undefined;

    passed.push(place);
    const { from, name } = first.target ?? {};
    const module = from === undefined ? undefined : await program.resolve(first.path, from);
    if (name === undefined) return module;
    if (from === undefined) place = await program.findInFile(first.path, name);
    else if (module === undefined) return undefined;
    // `from . import sub`, in a package's own file, means the submodule.
    else if (module === place.scopes.at(-1)?.id) return program.submodule(module, name);
    else place = await inModule(program, module, name);
  }
  return typeof place === 'string' ? place : undefined;
}

function memberOf({ name: type, scopes }: Found, member: string): Found | undefined {
  const scope = scopes.at(-1);
  const name = `${type}.${member}`;
  const definitions = scope?.names.get(name);
  return scope && definitions && { name, scopes: [scope], definitions };
}

export async function trace(program: Program, path: string, reference: Reference): Promise<Trace> {
  const { from, member } = reference;
  const names = [...reference.names];
  const result: Trace = { modules: [], named: [], passed: [] };
  let place: Place;
  if (from === undefined) {
    const head = names.shift() ?? '';
    result.head = await program.findInFile(path, head);
    const needsValue = reference.isValue && member === undefined;
    const gives = ({ isTypeOnly }: Definition): boolean => !(needsValue && isTypeOnly);
    if (!result.head?.definitions.some(gives)) return { ...result, missing: head };
    place = await behindAliases(program, result.head, result.passed);
  } else {
    place = await program.resolve(path, from);
    if (place === undefined) return { ...result, missing: wordOf(from) };
    result.modules.push(place);
  }

  for (const name of member === undefined ? names : [...names, member]) {
    if (place === undefined) return result;
    const next: Place =
      typeof place === 'string' ? await inModule(program, place, name) : memberOf(place, name);
    if (next === undefined) return { ...result, missing: name, soughtIn: place };
    if (typeof next === 'string') result.modules.push(next);
    else result.named.push(next);
    place = await behindAliases(program, next, result.passed);
  }
  // A method that is reached through its type takes the receiver as one more argument.
  const throughType = member === undefined && typeof place === 'object' && place.name.includes('.');
  return typeof place === 'object' && !throughType ? { ...result, end: place } : result;
}
