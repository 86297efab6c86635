import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Failure } from '../ui/blocks.js';
import { Icon } from '../ui/icon.js';

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Why the page is stale. The dialog covers the page's own notice of it. */
  failure: Error | undefined;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own modal dialog, which keeps focus inside, closes on Escape and gives it back. */
export function Dialog({ title, wide, failure, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={wide ? 'wide' : undefined}
      aria-label={title}
      closedby="any"
      onClose={onClose}
    >
      <header>
        <h2>{title}</h2>
        <button
          type="button"
          class="icon-button"
          aria-label="Close"
          onClick={() => dialog.current?.close()}
        >
          <Icon name="close" />
        </button>
      </header>
      {failure && (
        <div class="dialog-part">
          <Failure error={failure} />
        </div>
      )}
      {children}
    </dialog>
  );
}
