import type { VNode } from 'preact';
import { inertLines } from '../../../shared/text.js';

/** Someone else's lines, as they are. */
export function Output({ text, label }: { text: string; label: string }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="output" tabIndex={0} aria-label={label}>
      <pre>{inertLines(text)}</pre>
    </section>
  );
}
