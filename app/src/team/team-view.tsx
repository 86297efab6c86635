import type { VNode } from 'preact';
import { mapDirectories } from '../rules/directories.js';
import { narrow } from '../rules/filter.js';
import { isOnline, listMembers } from '../rules/members.js';
import { EVERYTHING, isNarrowed } from '../rules/route.js';
import { indexFindings, orderSessions } from '../rules/severity.js';
import type { ViewProps } from '../shell/view-props.js';
import { NoMatch, Section } from '../ui/blocks.js';
import { Breadcrumb } from '../ui/breadcrumb.js';
import { Link } from '../ui/link.js';
import { usePage } from '../ui/paging.js';
import { Prose } from '../ui/text.js';
import { DirectoryMap, MAP_FOCUS } from './directory-map.js';
import { MemberRow } from './member-row.js';

/** Why only this machine sees the repository. */
function whyAlone(workspaces: string[]): string {
  if (workspaces.length === 0) {
    return 'Only this machine sees this repository. To add teammates, join a relay with `runi join LINK`, then run `runi track` in the repository.';
  }
  return `Only this machine sees this repository, since it is tracked locally and not for ${workspaces.join(' or ')}. To share it, run \`runi track\` in it, with \`--as NAME\` if it has no remote.`;
}

export function TeamView({ scene, route, compose }: ViewProps): VNode {
  const { status, findings } = scene;
  const kept = narrow({ ...status, members: listMembers(status), findings }, route);
  const { members } = kept;
  const { shown, more } = usePage(members, 12, 50);
  const narrowed = isNarrowed(route);
  const breadcrumb = <Breadcrumb narrowing={route} focus={MAP_FOCUS} />;
  if (narrowed && members.length === 0) {
    return (
      <>
        {breadcrumb}
        <NoMatch />
      </>
    );
  }

  const index = indexFindings(findings);
  const sessions = orderSessions(kept.sessions);
  const root = mapDirectories(sessions, index);
  const blind = status.relay === 'offline';
  const online = blind ? 'Relay out of reach' : `${members.filter(isOnline).length} online`;
  const mapAside = narrowed ? (
    <Link to={EVERYTHING} class="text-link" focus={MAP_FOCUS}>
      Show everything
    </Link>
  ) : (
    <span class="shade-key">More sessions</span>
  );
  return (
    <div class="team">
      <Section title="Members" count={members.length} aside={online}>
        <div class="card">
          <ul>
            {shown.map((member) => (
              <MemberRow
                key={member.name}
                member={member}
                sessions={sessions.filter((session) => session.member === member.name)}
                unmerged={kept.unmerged.filter((work) => work.member === member.name)}
                index={index}
                blind={blind}
                narrowed={narrowed}
                compose={compose}
              />
            ))}
          </ul>
          {more}
          {status.relay === 'none' && (
            <p class="card-foot">
              <Prose text={whyAlone(scene.workspaces)} />
            </p>
          )}
        </div>
      </Section>
      <Section title="Where work is gathering" aside={mapAside}>
        {breadcrumb}
        <DirectoryMap root={{ ...root, shallow: route.shallow }} narrowed={narrowed} />
      </Section>
    </div>
  );
}
