import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

interface Page<Item> {
  shown: Item[];
  /** The button that shows more, while there is more. */
  more: VNode | null;
}

/** The button may vanish with the last page, and would take the keyboard's place with it. */
function focusWhatAppears(): void {
  const observer = new MutationObserver((changes) => {
    observer.disconnect();
    const added = changes.flatMap(({ addedNodes }) => [...addedNodes]);
    const first = added.find((node) => node instanceof HTMLElement);
    if (!first) return;
    first.tabIndex = -1;
    first.focus();
  });
  observer.observe(document.body, { childList: true, subtree: true });
}

/** Only what has been asked for is drawn, so a huge team costs no more than a small one. */
export function usePage<Item>(items: Item[], first: number, step: number): Page<Item> {
  const [added, setAdded] = useState(0);
  const limit = first + added;
  const hidden = items.length - limit;
  if (hidden <= 0) return { shown: items, more: null };

  function showMore(): void {
    focusWhatAppears();
    setAdded(added + step);
  }

  const more = (
    <button type="button" class="more" onClick={showMore}>
      {hidden > step ? `${step} more of ${hidden}` : `${hidden} more`}
    </button>
  );
  return { shown: items.slice(0, limit), more };
}
