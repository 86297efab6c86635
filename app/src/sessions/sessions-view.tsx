import type { VNode } from 'preact';
import type { Status } from '../../../shared/status.js';
import type { Listed } from '../../../shared/status-rows.js';
import { seesEverything } from '../../../shared/status-words.js';
import { narrow } from '../rules/filter.js';
import { listMembers } from '../rules/members.js';
import { isNarrowed } from '../rules/route.js';
import { indexFindings, orderSessions } from '../rules/severity.js';
import type { ViewProps } from '../shell/view-props.js';
import { Empty, NoMatch, Section } from '../ui/blocks.js';
import { Breadcrumb } from '../ui/breadcrumb.js';
import { Icon } from '../ui/icon.js';
import { usePage } from '../ui/paging.js';
import { FindingsSection } from './findings-section.js';
import { SessionRow } from './session-row.js';

/** Says "no overlaps" only when Runi can see everything. */
function NoOverlaps({ status, findings }: { status: Status; findings: Listed[] }): VNode {
  if (findings.length > 0) {
    return <p class="card line">No overlap here.</p>;
  }
  if (status.paused || !seesEverything(status)) {
    return <p class="card line">None that Runi can see, but its view is incomplete.</p>;
  }
  return (
    <p class="card line clear">
      <Icon name="check" /> No overlaps between live sessions.
    </p>
  );
}

function Lists({ scene, route, compose }: ViewProps): VNode {
  const { status } = scene;
  const all = { ...status, members: listMembers(status), findings: scene.findings };
  const { findings, sessions } = narrow(all, route);
  const { shown, more } = usePage(orderSessions(sessions), 20, 50);
  if (all.sessions.length + all.findings.length === 0) {
    return (
      <Empty
        icon="sessions"
        title="No live sessions in sight"
        text="Start an agent in this repository, or edit a file, and it appears here. If one is already running, `runi doctor` says why Runi cannot see it."
      />
    );
  }
  if (sessions.length + findings.length === 0) return <NoMatch />;

  const index = indexFindings(all.findings);
  const working = sessions.filter(({ state }) => state === 'working').length;
  return (
    <>
      <FindingsSection
        findings={findings}
        compose={compose}
        empty={<NoOverlaps status={status} findings={all.findings} />}
      />
      {sessions.length > 0 && (
        <Section
          title="Live sessions"
          count={sessions.length}
          aside={
            status.lastSeen
              ? 'As last seen'
              : `${working} working, ${sessions.length - working} idle`
          }
        >
          <div class="card">
            <ul>
              {shown.map((session) => (
                <SessionRow
                  key={session.id}
                  session={session}
                  kinds={index.get(session.id)}
                  narrowed={isNarrowed(route)}
                  compose={compose}
                />
              ))}
            </ul>
            {more}
          </div>
        </Section>
      )}
    </>
  );
}

export function SessionsView(props: ViewProps): VNode {
  return (
    <>
      <Breadcrumb narrowing={props.route} focus=".row" />
      <Lists {...props} />
    </>
  );
}
