import type { VNode } from 'preact';
import { uncomparedGap } from '../../../shared/status-rows.js';
import { warningsOf } from '../../../shared/status-words.js';
import { useAnswer } from '../data/use-answer.js';
import type { Live } from '../data/use-live.js';
import { PlanView } from '../plan/plan-view.js';
import { ReportView } from '../report/report-view.js';
import type { Route, View } from '../rules/route.js';
import { SessionsView } from '../sessions/sessions-view.js';
import { TeamView } from '../team/team-view.js';
import { Empty, Waiting } from '../ui/blocks.js';
import type { Compose } from '../ui/people.js';
import { Gaps } from './gaps.js';
import { isStale } from './stale-notice.js';
import type { ViewProps } from './view-props.js';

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
  const plan = useAnswer('plan', route.view === 'plan' ? scene?.place : undefined);
  const report = useAnswer('report', route.view === 'report' ? scene?.place : undefined);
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
  const problems = [
    ...warningsOf(status),
    ...uncomparedGap(scene.findings),
    ...((plan.value ?? report.value)?.problems ?? []),
  ];
  return (
    <>
      {!failure && <Gaps problems={problems} place={place} />}
      <div class={isStale(live) ? 'view stale' : 'view'}>
        <Component
          key={place.repository}
          scene={scene}
          route={route}
          compose={compose}
          plan={plan}
          report={report}
        />
      </div>
    </>
  );
}
