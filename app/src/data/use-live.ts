import { useEffect, useMemo } from 'preact/hooks';
import type { RepositorySummary, Results } from '../../../shared/local-api.js';
import type { Status } from '../../../shared/status.js';
import { type Listed, listFindings } from '../../../shared/status-rows.js';
import { asLastSeen } from '../rules/last-seen.js';
import type { Route } from '../rules/route.js';
import { useConnection } from './connection.js';
import { useAnswer } from './use-answer.js';
import { navigate } from './use-route.js';

/** What every call is about. The worktree's ignore rules, mutes and accepts apply. */
export interface Place {
  repository: string;
  worktree: string | undefined;
}

/** A tracked repository, as seen from one worktree. */
export interface Scene {
  place: Place;
  repository: RepositorySummary;
  /** The names of the workspaces that this machine is in. */
  workspaces: string[];
  status: Status;
  findings: Listed[];
}

export interface Live {
  tracked?: Results['repos'];
  /** Absent when the repository asked for, or any at all, is not tracked. */
  repository?: RepositorySummary;
  /** It stays while the daemon is out of reach, so that the page can show it as stale. */
  scene?: Scene;
  failure?: Error;
}

function choose(all: RepositorySummary[], route: Route): RepositorySummary | undefined {
  // A repository gets another id when it is shared, and its worktrees keep theirs.
  const around = all.find(({ checkouts }) => checkouts.some(({ id }) => id === route.worktree));
  if (route.repository) return around ?? all.find(({ id }) => id === route.repository);
  return all.find(({ worktrees }) => worktrees.length > 0) ?? all[0];
}

export function useLive(route: Route, whileHidden: boolean): Live {
  const disconnected = useConnection(whileHidden);
  const repos = useAnswer('repos', {});
  const tracked = repos.value;
  const repository = choose(tracked?.repositories ?? [], route);
  // The shortest path is the clone's own, as a rule, which outlasts the agents' worktrees.
  const checkouts = repository?.checkouts.toSorted((a, b) => a.root.length - b.root.length);
  const worktree = (checkouts?.find(({ id }) => id === route.worktree) ?? checkouts?.[0])?.id;
  const place = repository && { repository: repository.id, worktree };
  const { value, failure } = useAnswer('status', place);
  const status = useMemo(() => value && asLastSeen(value), [value]);
  const findings = useMemo(() => (status ? listFindings(status) : []), [status]);

  // The address names what was picked by default, so that a copied link keeps it.
  useEffect(() => {
    if (place) navigate(place, 'replaceState');
  }, [place?.repository, worktree, route.repository, route.worktree]);

  const workspaces = tracked?.workspaces ?? [];
  return {
    tracked,
    repository,
    scene: place && status && { place, repository, workspaces, status, findings },
    failure: disconnected ?? repos.failure ?? failure,
  };
}
