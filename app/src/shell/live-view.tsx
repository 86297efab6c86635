import type { VNode } from 'preact';
import type { Problem } from '../../../shared/status.js';
import type { Live } from '../data/use-live.js';
import { PlanView } from '../plan/plan-view.js';
import { ReportView } from '../report/report-view.js';
import type { Route, View } from '../rules/route.js';
import { SessionsView } from '../sessions/sessions-view.js';
import { TeamView } from '../team/team-view.js';
import { Empty, Failure, Problems, Waiting } from '../ui/blocks.js';
import type { Compose } from '../ui/people.js';
import { Age } from '../ui/text.js';
import type { ViewProps } from './view-props.js';

const PAUSED: Problem = {
  message: 'Runi is paused, so teammates cannot see your sessions.',
  fix: 'Run `runi resume` to share again.',
};

const COMPONENTS: Partial<Record<View, (props: ViewProps) => VNode>> = {
  team: TeamView,
  plan: PlanView,
  report: ReportView,
};

interface LiveViewProps {
  route: Route;
  live: Live;
  compose: Compose;
}

/** A view of the repository, or else the reason why none can be shown. */
export function LiveView({ route, live, compose }: LiveViewProps): VNode {
  const { tracked, repository, scene, failure } = live;
  if (tracked && !repository && !failure) {
    const none = tracked.repositories.length === 0;
    return (
      <Empty
        icon="branch"
        title={none ? 'No repository is tracked yet' : 'This repository is not tracked'}
        text="Run `runi track` in a repository, or `runi setup` if this machine is new to Runi."
      />
    );
  }
  if (!scene) return <Waiting failure={failure} text="Reading the team’s work…" />;

  const { status, place } = scene;
  const Component = COMPONENTS[route.view] ?? SessionsView;
  return (
    <>
      <Failure error={failure} />
      {failure ? (
        <p class="note">
          What follows was last updated <Age time={status.asOf} />.
        </p>
      ) : (
        <Problems problems={status.paused ? [PAUSED, ...status.problems] : status.problems} />
      )}
      <div class={failure ? 'view stale' : 'view'}>
        <Component key={place.repository} scene={scene} route={route} compose={compose} />
      </div>
    </>
  );
}
