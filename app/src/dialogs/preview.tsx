import type { VNode } from 'preact';
import type { Results } from '../../../shared/local-api.js';
import { useAnswer } from '../data/use-answer.js';
import type { Place } from '../data/use-live.js';
import { Failure } from '../ui/blocks.js';
import { usePage } from '../ui/paging.js';

function Frames({ preview }: { preview: Results['preview'] }): VNode {
  const lines = JSON.stringify(preview.workspaces, null, 2).split('\n');
  const { shown, more } = usePage(lines, 400, 2000);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section class="frames" tabIndex={0} aria-label="What teammates receive">
      <pre>
        {shown.map((line, index) => (
          <span key={index}>{`${line}\n`}</span>
        ))}
      </pre>
      {more}
    </section>
  );
}

export function Preview({ place }: { place: Place }): VNode {
  const { value: preview, failure } = useAnswer('preview', place);
  return (
    <>
      <Failure error={failure} />
      {preview && <Frames preview={preview} />}
    </>
  );
}
