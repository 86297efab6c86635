import type { Names, Parameter, Signature } from './facts.js';

/** The same facts with `map` applied to everything that stands for a name. */
export function mapKeys(names: Names, map: (key: string) => string): Names {
  const keyed = <Fact extends { key: string; through?: string }>(fact: Fact): Fact => ({
    ...fact,
    key: map(fact.key),
    ...(fact.through && { through: map(fact.through) }),
  });
  const parameter = (one: Parameter): Parameter =>
    one.keyword ? { ...one, keyword: map(one.keyword) } : one;
  const signature = (one: Signature): Signature => ({
    ...one,
    positional: one.positional.map(parameter),
    keywordOnly: one.keywordOnly?.map(parameter),
  });
  return {
    removed: names.removed?.map(keyed),
    narrowed: names.narrowed?.map(({ key, before, after }) => ({
      key: map(key),
      before: before.map(signature),
      after: after.map(signature),
    })),
    added: names.added?.map((addition) => ({
      ...keyed(addition),
      between: [map(addition.between[0]), map(addition.between[1])],
    })),
    redirected: names.redirected?.map(map),
    landed: names.landed?.map(keyed),
    follows: names.follows?.map(keyed),
    uses: names.uses?.map((use) => ({ ...keyed(use), via: use.via?.map(map) })),
    calls: names.calls?.map((call) => ({
      ...keyed(call),
      via: call.via?.map(map),
      arguments: { ...call.arguments, keywords: call.arguments.keywords?.map(map) },
    })),
  };
}
