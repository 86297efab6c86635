import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { inert } from '../../../shared/text.js';
import { CheckerView } from '../checker/checker-view.js';
import { useAnswer } from '../data/use-answer.js';
import { useDrafts } from '../data/use-drafts.js';
import { useLive } from '../data/use-live.js';
import { useAnnouncements, useNotificationSwitch } from '../data/use-notifications.js';
import { navigate, useRoute } from '../data/use-route.js';
import { Dialog } from '../dialogs/dialog.js';
import { Messages } from '../dialogs/messages.js';
import { SettingsPanel } from '../dialogs/settings.js';
import { SharingPanel } from '../dialogs/sharing.js';
import { FindingPanel } from '../finding/finding-panel.js';
import { VIEW_TITLES } from '../rules/route.js';
import { countUrgent } from '../rules/severity.js';
import { FilterBox } from './filter-box.js';
import { LiveView } from './live-view.js';
import { type Panel, ShortcutList, useShortcuts } from './shortcuts.js';
import { Sidebar } from './sidebar.js';
import { StaleNotice } from './stale-notice.js';
import { useKeptFocus } from './use-kept-focus.js';

export function App(): VNode {
  const route = useRoute();
  const notifications = useNotificationSwitch();
  const live = useLive(route, notifications.on);
  const { repository, scene, failure } = live;
  const sent = useAnswer('sent', {}).value?.messages ?? [];
  const [panel, setPanel] = useState<Panel>();
  const drafts = useDrafts();
  useShortcuts(setPanel);
  useKeptFocus(route.view);
  useAnnouncements(scene, notifications.on);

  const urgent = scene && !failure ? countUrgent(scene.findings) : 0;
  const name = repository ? `${inert(repository.name)} · Runi` : 'Runi';
  useEffect(() => {
    if (failure) document.title = `Not updating · ${name}`;
    else document.title = urgent > 0 ? `(${urgent}) ${name}` : name;
  }, [urgent, name, failure]);

  function compose(to: string): void {
    drafts.choose(to);
    setPanel('Messages');
  }

  function panelContent(): VNode {
    if (panel === 'Keyboard') return <ShortcutList />;
    if (panel === 'Settings') return <SettingsPanel notifications={notifications} />;
    if (!scene) return <p class="dialog-part">This needs a tracked repository.</p>;
    if (panel === 'Sharing') return <SharingPanel scene={scene} />;
    return <Messages scene={scene} sent={sent} drafts={drafts} />;
  }

  const { view, finding } = route;
  return (
    <div class="app">
      <Sidebar route={route} live={live} urgent={urgent} sent={sent} open={setPanel} />
      <main>
        <div class="top">
          <div class="toolbar">
            <h1>{VIEW_TITLES[view]}</h1>
            {scene && (view === 'sessions' || view === 'team') && (
              <FilterBox filter={route.filter} />
            )}
          </div>
          <StaleNotice live={live} />
        </div>
        <div class="content">
          {view === 'checker' ? (
            <CheckerView />
          ) : (
            <LiveView route={route} live={live} compose={compose} />
          )}
        </div>
      </main>
      {finding && scene && (
        <Dialog
          title="Finding"
          wide
          failure={failure}
          onClose={() => navigate({ finding: undefined })}
        >
          <FindingPanel key={finding} scene={scene} findingKey={finding} compose={compose} />
        </Dialog>
      )}
      {panel && (
        <Dialog key={panel} title={panel} failure={failure} onClose={() => setPanel(undefined)}>
          {panelContent()}
        </Dialog>
      )}
    </div>
  );
}
