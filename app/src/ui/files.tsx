import type { VNode } from 'preact';
import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { FileStatus } from '../../../shared/status.js';
import { compareWorst, KIND_LABELS, KIND_TONES } from '../rules/severity.js';
import { usePage } from './paging.js';
import { Path } from './text.js';

const UNCERTAIN = 'Another session ran a command at the same time, so either may have edited it';

interface FilesProps {
  work: { files: FileStatus[]; truncated?: number };
  kinds?: Map<string, OverlapKind>;
  /** The work may hold more than the filter leaves of it. */
  narrowed: boolean;
}

function File({ file, kind }: { file: FileStatus; kind: OverlapKind | undefined }): VNode {
  return (
    <li class="chip" data-tone={kind && KIND_TONES[kind]} title={kind && KIND_LABELS[kind]}>
      <Path path={file.path} />
      {kind && <span class="visually-hidden"> ({KIND_LABELS[kind]})</span>}
      {file.uncertain && <em title={UNCERTAIN}>maybe</em>}
    </li>
  );
}

/** Held files, those that overlap first. */
export function Files({ work, kinds, narrowed }: FilesProps): VNode {
  const ordered = kinds
    ? work.files.toSorted((a, b) => compareWorst(kinds.get(a.path), kinds.get(b.path)))
    : work.files;
  const { shown, more } = usePage(ordered, 3, 200);
  return (
    <ul class="chips" aria-label="Files">
      {shown.map((file) => (
        <File key={file.path} file={file} kind={kinds?.get(file.path)} />
      ))}
      {more && <li>{more}</li>}
      {work.truncated && <li class="note">and {work.truncated} more past the limit</li>}
      {ordered.length === 0 && <li class="note">No files held{narrowed && ' here'}</li>}
    </ul>
  );
}
