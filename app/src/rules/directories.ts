import type { OverlapKind } from '../../../shared/overlap-kinds.js';
import type { SessionStatus } from '../../../shared/status.js';
import { compareWorst, type FindingIndex } from './severity.js';

/** A directory with held files. Every figure counts all that is beneath it. */
export interface Directory {
  /** With a trailing slash, and empty for the root. */
  path: string;
  /** It stands for only the files that are directly in `path`, beside that one's directories. */
  shallow: boolean;
  files: number;
  worst: OverlapKind | undefined;
  /** The files whose overlap is of that worst kind. */
  worstFiles: Set<string>;
  sessions: Set<SessionStatus>;
  /** Worst first, then busiest. */
  children: Directory[];
}

/** With a trailing slash, and empty at the root. */
export function directoryOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
}

function noteOverlap(directory: Directory, path: string, kind: OverlapKind): void {
  if (compareWorst(kind, directory.worst) < 0) {
    directory.worst = kind;
    directory.worstFiles.clear();
  }
  if (kind === directory.worst) directory.worstFiles.add(path);
}

/** Folds a directory that holds nothing but one other into it, as in `src/main/java/`. */
function arrange(directory: Directory): Directory {
  const [only, second] = directory.children;
  if (only && !second) return only.shallow ? { ...directory, children: [] } : arrange(only);
  const children = directory.children
    .map(arrange)
    .sort(
      (a, b) =>
        compareWorst(a.worst, b.worst) ||
        b.sessions.size - a.sessions.size ||
        a.path.localeCompare(b.path),
    );
  return { ...directory, children };
}

/** The deepest directory that holds all the sessions' files. */
export function mapDirectories(sessions: SessionStatus[], index: FindingIndex): Directory {
  const directories = new Map<string, Directory>();

  function directoryAt(path: string, shallow = false): Directory {
    const key = shallow ? `${path}.` : path;
    const known = directories.get(key);
    if (known) return known;
    const directory: Directory = {
      path,
      shallow,
      files: 0,
      worst: undefined,
      worstFiles: new Set(),
      sessions: new Set(),
      children: [],
    };
    directories.set(key, directory);
    if (key !== '') directoryAt(shallow ? path : directoryOf(path)).children.push(directory);
    return directory;
  }

  const chains = new Map<string, Directory[]>();

  function directoriesAbove(file: string): Directory[] {
    const own = directoryOf(file);
    const known = chains.get(own);
    if (known) return known;
    const chain = [directoryAt(own, true), directoryAt(own)];
    for (let path = own; path !== ''; path = directoryOf(path))
      chain.push(directoryAt(directoryOf(path)));
    chains.set(own, chain);
    return chain;
  }

  const held = new Set<string>();
  for (const session of sessions) {
    for (const { path } of session.files) {
      const kind = index.get(session.id)?.get(path);
      const isNew = !held.has(path);
      for (const directory of directoriesAbove(path)) {
        directory.sessions.add(session);
        if (isNew) directory.files++;
        if (kind) noteOverlap(directory, path, kind);
      }
      held.add(path);
    }
  }
  return arrange(directoryAt(''));
}
