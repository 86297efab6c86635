import { useEffect, useRef, useState } from 'preact/hooks';
import { RuniError } from '../../../shared/errors.js';
import { compareFindings } from '../../../shared/finding.js';
import type { Listed } from '../../../shared/status-rows.js';
import { inert } from '../../../shared/text.js';
import { keyOf } from '../rules/findings.js';
import { isUrgent, KIND_LABELS } from '../rules/severity.js';
import { describeSide } from '../rules/sides.js';
import type { Scene } from './use-live.js';
import { navigate } from './use-route.js';

const ITEM = 'runi-notify';

export interface NotificationSwitch {
  on: boolean;
  turn(on: boolean): void;
  failure: Error | undefined;
}

export function useNotificationSwitch(): NotificationSwitch {
  const [wanted, setWanted] = useState(() => localStorage.getItem(ITEM) === 'on');
  const [failure, setFailure] = useState<Error>();
  // Some phones' browsers have no notifications at all.
  const notifications: typeof Notification | undefined = globalThis.Notification;

  async function turn(on: boolean): Promise<void> {
    const refused = on && (await notifications?.requestPermission()) !== 'granted';
    const fix = 'Allow them in its settings for this address.';
    setFailure(refused ? new RuniError('The browser refuses notifications.', fix) : undefined);
    localStorage.setItem(ITEM, on && !refused ? 'on' : 'off');
    setWanted(on && !refused);
  }

  return { on: wanted && notifications?.permission === 'granted', turn, failure };
}

function announce(finding: Listed, others: number): void {
  const { kind, path, sides } = finding;
  const key = keyOf(finding);
  const title = `${KIND_LABELS[kind]}: ${inert(path)}${others > 0 ? ` and ${others} more` : ''}`;
  const body = sides.map((side) => describeSide(side, sides)).join(' and ');
  // With one tag, several tabs raise one notification between them.
  new Notification(title, { body, tag: key, icon: '/icon.svg' }).onclick = (): void => {
    window.focus();
    navigate({ view: 'sessions', finding: key });
  };
}

/** Announces each urgent finding of the reader's once, unless it stood when the page first looked. */
export function useAnnouncements(scene: Scene | undefined, on: boolean): void {
  const seen = useRef<{ place: string; ids: Set<Listed['id']> }>(undefined);
  useEffect(() => {
    if (!scene) return;
    const place = JSON.stringify(scene.place);
    const own = scene.findings.filter(isUrgent).sort(compareFindings);
    const known = seen.current?.place === place ? seen.current.ids : undefined;
    const [first, ...rest] = own.filter(({ id }) => known && !known.has(id));
    if (first && on) announce(first, rest.length);
    seen.current = { place, ids: new Set([...(known ?? []), ...own.map(({ id }) => id)]) };
  }, [scene?.findings]);
}
