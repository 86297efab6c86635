import type { ComponentChildren, VNode } from 'preact';
import { addressWith, navigate } from '../data/use-route.js';
import type { Route } from '../rules/route.js';

interface LinkProps {
  /** What changes. The rest of the view is kept. */
  to: Partial<Route>;
  class?: string;
  current?: boolean;
  /** A selector of what takes the focus afterwards, for a link that its own effect removes. */
  focus?: string;
  children: ComponentChildren;
}

export function Link({ to, current, focus, children, class: className }: LinkProps): VNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
    if (focus) setTimeout(() => document.querySelector<HTMLElement>(focus)?.focus());
  }

  return (
    <a
      href={addressWith(to)}
      class={className}
      aria-current={current ? 'page' : undefined}
      onClick={follow}
    >
      {children}
    </a>
  );
}
