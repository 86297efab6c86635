import type { TargetedKeyboardEvent, VNode } from 'preact';
import { navigate } from '../data/use-route.js';
import { Icon } from '../ui/icon.js';

function setFilter(filter: string): void {
  navigate({ filter }, 'replaceState');
}

function leave(event: TargetedKeyboardEvent<HTMLInputElement>): void {
  if (event.isComposing) return;
  if (event.key === 'Escape') setFilter('');
  if (event.key === 'Enter') event.currentTarget.blur();
}

export function FilterBox({ filter }: { filter: string }): VNode {
  return (
    <search class="filter">
      <Icon name="search" />
      <input
        id="filter"
        type="search"
        aria-label="Filter by path, person or kind"
        placeholder="Filter by path, person or kind"
        autocomplete="off"
        spellcheck={false}
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
        onKeyDown={leave}
      />
      {!filter && <kbd>/</kbd>}
    </search>
  );
}
