import type { VNode } from 'preact';
import type { SentMessage } from '../../../shared/local-api.js';
import type { RelayState } from '../../../shared/status.js';
import type { Live } from '../data/use-live.js';
import { type Route, VIEW_TITLES, VIEWS } from '../rules/route.js';
import { Icon } from '../ui/icon.js';
import { Link } from '../ui/link.js';
import { sharingLabel } from '../ui/people.js';
import { Pickers } from './pickers.js';
import type { OpenPanel } from './shortcuts.js';
import { ThemeButton } from './theme-button.js';

const RELAY_LABELS: Record<RelayState, string> = {
  connected: 'Relay connected',
  offline: 'Relay offline',
  none: 'This machine only',
};

function Connection({ live: { tracked, repository, scene, failure } }: { live: Live }): VNode {
  const status = scene?.status;
  if (failure) return <span class="state bad">Not updating</span>;
  if (!status)
    return <span class="state">{tracked && !repository ? 'Not tracked' : 'Connecting'}</span>;
  if (status.paused) return <span class="state bad">Paused</span>;
  return (
    <span class={status.relay === 'offline' ? 'state bad' : 'state on'}>
      {RELAY_LABELS[status.relay]}
    </span>
  );
}

interface SidebarProps {
  route: Route;
  live: Live;
  urgent: number;
  sent: SentMessage[];
  open: OpenPanel;
}

export function Sidebar({ route, live, urgent, sent, open }: SidebarProps): VNode {
  const status = live.scene?.status;
  const waiting = sent.filter(({ state }) => state === 'waiting' || state === 'queued');
  return (
    <header class="sidebar">
      <p class="brand">
        <img src="/icon.svg" alt="" width="24" height="24" />
        <strong>Runi</strong>
        <span class="note clip">{status?.repository.workspace}</span>
      </p>
      <Pickers route={route} live={live} />
      <nav aria-label="Views">
        {VIEWS.map((each) => (
          <Link key={each} to={{ view: each }} class="nav-item" current={each === route.view}>
            <Icon name={each} />
            {VIEW_TITLES[each]}
            {each === 'sessions' && urgent > 0 && (
              <span class="badge" data-tone="danger" title="Files of yours that need action">
                {urgent}
              </span>
            )}
          </Link>
        ))}
      </nav>
      {status && (
        <div class="sidebar-actions">
          <button type="button" class="nav-item" onClick={() => open('Messages')}>
            <Icon name="message" />
            <span class="nav-label">Messages</span>
            {waiting.length > 0 && <span class="note">{waiting.length} on the way</span>}
          </button>
          <button type="button" class="nav-item" onClick={() => open('Sharing')}>
            <Icon name="sharing" />
            <span class="nav-label">Sharing</span>
            <span class="note">{sharingLabel(status.sharing)}</span>
          </button>
          <button type="button" class="nav-item" onClick={() => open('Settings')}>
            <Icon name="settings" />
            <span class="nav-label">Settings</span>
          </button>
        </div>
      )}
      <div class="sidebar-foot">
        <Connection live={live} />
        <button
          type="button"
          class="icon-button wide-only"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => open('Keyboard')}
        >
          <Icon name="keyboard" />
        </button>
        <ThemeButton />
      </div>
    </header>
  );
}
