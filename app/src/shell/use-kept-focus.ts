import { useEffect } from 'preact/hooks';
import type { View } from '../rules/route.js';

export function listRows(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>('.row')];
}

/**
 * A browser drops the focus when its element moves or goes. This gives it back to that element, or
 * else to the row that has taken its place.
 */
export function useKeptFocus(view: View): void {
  useEffect(() => {
    let last: { element: HTMLElement; index: number } | undefined;
    const stop = new AbortController();

    function remember(element: HTMLElement): void {
      const index = listRows().findIndex((row) => row.contains(element));
      last = index < 0 ? undefined : { element, index };
    }

    function restore(): void {
      if (!last || document.querySelector('dialog[open]')) return;
      const { element, index } = last;
      if (document.activeElement === document.body) {
        const rows = listRows();
        const target = element.isConnected ? element : (rows[index] ?? rows.at(-1));
        target?.focus({ preventScroll: true });
      } else if (element.isConnected) {
        remember(element);
      }
    }

    function focused({ target }: FocusEvent): void {
      if (target instanceof HTMLElement && !target.closest('dialog')) remember(target);
    }

    function pressed(): void {
      if (!document.querySelector('dialog[open]')) last = undefined;
    }

    addEventListener('focusin', focused, { signal: stop.signal });
    addEventListener('pointerdown', pressed, { signal: stop.signal });
    const observer = new MutationObserver(restore);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      stop.abort();
      observer.disconnect();
    };
  }, [view]);
}
