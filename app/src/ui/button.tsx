import type { VNode } from 'preact';

/** A double click acts once, since the second click could meet the button that undoes the first. */
export function Button({ label, onClick }: { label: string; onClick: () => void }): VNode {
  return (
    <button type="button" class="button" onClick={(event) => event.detail <= 1 && onClick()}>
      {label}
    </button>
  );
}
