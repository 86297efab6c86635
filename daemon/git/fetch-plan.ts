/** What to fetch from each of a clone's remotes, and which of its settings to overrule. */

import { parseSetting, TRUE } from './config.js';

export const PREFETCH = 'refs/prefetch';

/** The settings that `planFetches` reads. */
export const FETCH_SETTINGS =
  '^(remote\\..+\\.(url|fetch|vcs|skipfetchall|skipdefaultupdate)|promisor\\.(storefields|acceptfromserverurl))$';

export interface RemoteFetch {
  remote: string;
  /** Each takes branches, and puts them under `PREFETCH`. */
  refspecs: string[];
  /** Its `vcs` setting names a remote helper. */
  hasHelper: boolean;
  overruled: Record<string, string>;
}

const HEADS = 'refs/heads/';

/** The branches that a configured refspec takes, as a name or a pattern. */
function branchesIn(refspec: string): string | undefined {
  const [source = ''] = refspec.replace(/^[+^]/, '').split(':');
  if (source === 'refs/*') return '*';
  if (source.startsWith(HEADS)) return source.slice(HEADS.length);
  return /^(refs\/|HEAD$|$)/.test(source) ? undefined : source;
}

/** Only the sources of `configured` count, so that a clone of one branch stays one. */
function ownRefspecs(remote: string, configured: string[]): string[] {
  const isExclusion = (refspec: string): boolean => refspec.startsWith('^');
  const wanted = configured.filter((refspec) => !isExclusion(refspec));
  // A bare clone has no refspec.
  const branches =
    wanted.length === 0 ? ['*'] : wanted.flatMap((refspec) => branchesIn(refspec) ?? []);
  if (branches.length === 0) return [];
  return [
    ...branches.map((name) => `+${HEADS}${name}:${PREFETCH}/remotes/${remote}/${name}`),
    ...configured.filter(isExclusion),
  ];
}

/** `entries` are what `git config -z --get-regexp` gives for `FETCH_SETTINGS`. */
export function planFetches(entries: string[]): RemoteFetch[] {
  const settings = entries.map(parseSetting);
  const remotes = new Set(
    settings.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []),
  );
  // These let a server write to the configuration. No value undoes them, but protocol 0 lacks the means.
  const obeysServer = settings.some(({ key }) => key.startsWith('promisor.'));

  return [...remotes].flatMap((remote) => {
    const valuesOf = (...names: string[]): string[] =>
      settings
        .filter(({ key }) => names.some((name) => key === `remote.${remote}.${name}`))
        .map(({ value }) => value);
    const isSkipped = TRUE.test(valuesOf('skipfetchall', 'skipdefaultupdate').at(-1) ?? '');
    const refspecs = ownRefspecs(remote, valuesOf('fetch'));
    if (isSkipped || refspecs.length === 0) return [];
    const overruled = {
      [`remote.${remote}.followRemoteHEAD`]: 'never',
      ...(obeysServer && { 'protocol.version': '0' }),
    };
    return [{ remote, refspecs, hasHelper: valuesOf('vcs').length > 0, overruled }];
  });
}
