import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { navigate } from '../data/use-route.js';
import { VIEW_TITLES, VIEWS } from '../rules/route.js';
import { listRows } from './use-kept-focus.js';

export type Panel = 'Messages' | 'Sharing' | 'Settings' | 'Keyboard';
export type OpenPanel = (panel: Panel) => void;

function focusRow(step: 1 | -1): void {
  const rows = listRows();
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, current + step)]?.focus();
}

function openRow(): void {
  const row = document.activeElement?.closest('.row');
  row?.querySelector<HTMLElement>('.row-link, .step-name')?.click();
}

const SHORTCUTS: { key: string; does: string; run: (open: OpenPanel) => void }[] = [
  ...VIEWS.map((view, index) => ({
    key: String(index + 1),
    does: VIEW_TITLES[view],
    run: (): void => navigate({ view }),
  })),
  { key: '/', does: 'Filter', run: () => document.getElementById('filter')?.focus() },
  { key: 'j', does: 'Next row', run: () => focusRow(1) },
  { key: 'k', does: 'Previous row', run: () => focusRow(-1) },
  { key: 'o', does: 'Open the row', run: openRow },
  { key: 'm', does: 'Messages', run: (open) => open('Messages') },
  { key: 's', does: 'Sharing', run: (open) => open('Sharing') },
  { key: ',', does: 'Settings', run: (open) => open('Settings') },
  { key: 'r', does: 'Repository', run: () => document.getElementById('repository')?.focus() },
  { key: '?', does: 'This list', run: (open) => open('Keyboard') },
];

export function useShortcuts(open: OpenPanel): void {
  useEffect(() => {
    function press(event: KeyboardEvent): void {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (document.querySelector('dialog[open]')) return;
      const field = (event.target as Element).closest<HTMLElement>('input, select');
      if (event.key === 'Escape' && !event.isComposing) field?.blur();
      if (field) return;
      const shortcut = SHORTCUTS.find(({ key }) => key === event.key);
      if (!shortcut) return;
      event.preventDefault();
      shortcut.run(open);
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, [open]);
}

export function ShortcutList(): VNode {
  return (
    <dl class="dialog-part shortcuts">
      {SHORTCUTS.map(({ key, does }) => (
        <div key={key}>
          <dt>{does}</dt>
          <dd>
            <kbd>{key}</kbd>
          </dd>
        </div>
      ))}
    </dl>
  );
}
