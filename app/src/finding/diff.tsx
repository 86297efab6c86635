import type { VNode } from 'preact';
import { type DiffHunk, isAmong, splitByLines } from '../../../shared/diff.js';
import type { LineSpan } from '../../../shared/overlap-kinds.js';
import { inertLines } from '../../../shared/text.js';
import { usePage } from '../ui/paging.js';

interface DiffProps {
  diff: string;
  colliding: LineSpan[];
  label: string;
}

function rowsOfHunk({ header, lines }: DiffHunk, colliding: LineSpan[]): VNode[] {
  const heading = (
    <div key={header} class="hunk">
      <span />
      <span>
        {colliding.length > 0 && (
          <strong class="badge" data-tone="danger">
            Collides
          </strong>
        )}{' '}
        {header}
      </span>
    </div>
  );
  const rows = lines.map((line, index) => (
    <div
      key={`${header} ${index}`}
      class={line.kind}
      data-collides={isAmong(line, colliding) || undefined}
    >
      <span class="number">
        {line.kind !== 'note' && (line.kind === 'removed' ? line.before : line.after)}
      </span>
      <span>{line.text}</span>
    </div>
  ));
  return [heading, ...rows];
}

/** The hunks that collide come first, and are marked. */
export function Diff({ diff, colliding, label }: DiffProps): VNode {
  const [first, rest] = splitByLines(inertLines(diff), colliding);
  const rows = [
    ...first.flatMap((hunk) => rowsOfHunk(hunk, colliding)),
    ...rest.flatMap((hunk) => rowsOfHunk(hunk, [])),
  ];
  const { shown, more } = usePage(rows, 300, 1000);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="diff" tabIndex={0} aria-label={label}>
      {shown}
      {more}
    </section>
  );
}
