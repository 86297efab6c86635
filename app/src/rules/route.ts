export const VIEWS = ['sessions', 'team', 'checker', 'plan', 'report'] as const;
export type View = (typeof VIEWS)[number];

export const VIEW_TITLES: Record<View, string> = {
  sessions: 'Sessions',
  team: 'Team',
  checker: 'Checker',
  plan: 'Plan',
  report: 'Report',
};

/** What the page is narrowed to. */
export interface Narrowing {
  filter: string;
  /** Exact, with a trailing slash, and empty for the root. */
  directory: string;
  /** Only the files that are directly in the directory. */
  shallow: boolean;
}

export const EVERYTHING: Narrowing = { filter: '', directory: '', shallow: false };

export function isNarrowed({ filter, directory, shallow }: Narrowing): boolean {
  return filter.trim() !== '' || directory !== '' || shallow;
}

/** All that a link keeps. The checker's patterns are not in it, since they are stored nowhere. */
export interface Route extends Narrowing {
  view: View;
  repository: string | undefined;
  worktree: string | undefined;
  /** The key of the finding that is open. */
  finding: string | undefined;
  /** The page is that of `runi demo --app`. */
  demo: boolean;
}

export function parseRoute(search: string): Route {
  const query = new URLSearchParams(search);
  const directory = query.get('dir') ?? '';
  return {
    view: VIEWS.find((view) => view === query.get('view')) ?? 'sessions',
    repository: query.get('repo') || undefined,
    worktree: query.get('worktree') || undefined,
    filter: query.get('filter') ?? '',
    directory: directory === '' || directory.endsWith('/') ? directory : `${directory}/`,
    shallow: query.has('shallow'),
    finding: query.get('finding') || undefined,
    demo: query.has('demo'),
  };
}

export function formatRoute(route: Route): string {
  const {
    repository: repo,
    worktree,
    view,
    filter,
    directory: dir,
    shallow,
    finding,
    demo,
  } = route;
  const fields = Object.entries({ repo, worktree, view, filter, dir, shallow, finding, demo });
  const given = fields.filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  return `?${new URLSearchParams(given)}`;
}
