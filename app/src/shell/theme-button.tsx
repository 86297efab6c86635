import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { THEME_ITEM } from '../data/stored.js';
import { Icon } from '../ui/icon.js';

/** Switches to the other theme. Coming back to the system's own follows the system again. */
export function ThemeButton(): VNode {
  const [chosen, setChosen] = useState(() => localStorage.getItem(THEME_ITEM) ?? '');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
    localStorage.setItem(THEME_ITEM, chosen);
  }, [chosen]);

  function toggle(): void {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const next = (chosen || system) === 'dark' ? 'light' : 'dark';
    setChosen(next === system ? '' : next);
  }

  const label = 'Switch between light and dark';
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={toggle}>
      <Icon name="theme" />
    </button>
  );
}
