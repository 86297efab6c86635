import type { VNode } from 'preact';
import { counted } from '../../../shared/text.js';
import type { Directory } from '../rules/directories.js';
import { countKind, KIND_TONES } from '../rules/severity.js';
import { Link } from '../ui/link.js';
import { usePage } from '../ui/paging.js';
import { Avatar } from '../ui/people.js';
import { Path } from '../ui/text.js';

/** How deep boxes nest below the map's root. */
const LEVELS = 2;
const FACES = 3;
/** The map's outermost box, which is what a choice of directory makes appear. */
export const MAP_FOCUS = '.map a';

interface AreaProps {
  directory: Directory;
  /** The path of the box around it. */
  parent: string;
  /** How many sessions the whole map has, which sets the shade. */
  crowd: number;
  level: number;
}

function Faces({ directory }: { directory: Directory }): VNode {
  const people = [...new Map([...directory.sessions].map(({ member, own }) => [member, own]))];
  return (
    <span class="faces">
      {people.slice(0, FACES).map(([name, own]) => (
        <Avatar key={name} name={name} own={own} />
      ))}
      {people.length > FACES && <span class="note">+{people.length - FACES}</span>}
    </span>
  );
}

function AreaName({ directory, parent }: Pick<AreaProps, 'directory' | 'parent'>): VNode {
  const { path, shallow } = directory;
  if (shallow) return <>{path ? 'Its own files' : 'Files at the root'}</>;
  return path ? <Path path={path.slice(parent.length, -1)} /> : <>Whole repository</>;
}

function AreaLink({ directory, parent, class: className }: AreaProps & { class: string }): VNode {
  const { path, shallow, files, worst, worstFiles, sessions } = directory;
  return (
    <Link to={{ directory: path, shallow }} class={className} focus={MAP_FOCUS}>
      <strong>
        <AreaName directory={directory} parent={parent} />
      </strong>
      <span class="note">
        {counted(files, 'file')}, {counted(sessions.size, 'session')}
      </span>
      {worst && (
        <span class="badge" data-tone={KIND_TONES[worst]}>
          {countKind(worstFiles.size, worst)}
        </span>
      )}
      <Faces directory={directory} />
    </Link>
  );
}

function Area(props: AreaProps): VNode {
  const { directory, crowd, level } = props;
  const { shown, more } = usePage(level < LEVELS ? directory.children : [], 9, 36);
  if (shown.length === 0) {
    return (
      <li class="tile" style={{ '--share': String(directory.sessions.size / crowd) }}>
        <AreaLink {...props} class="tile-link" />
      </li>
    );
  }
  return (
    <li class="area">
      <AreaLink {...props} class="area-link" />
      <ul>
        {shown.map((child) => (
          <Area
            key={child.path}
            directory={child}
            parent={directory.path}
            crowd={crowd}
            level={level + 1}
          />
        ))}
      </ul>
      {more}
    </li>
  );
}

/** Each directory is a box inside its parent's. Choosing one narrows the page to it. */
export function DirectoryMap({ root, narrowed }: { root: Directory; narrowed: boolean }): VNode {
  if (root.files === 0) {
    return <p class="card line">No session in sight holds a file{narrowed && ' here'}.</p>;
  }
  return (
    <ul class="map">
      <Area key={root.path} directory={root} parent="" crowd={root.sessions.size} level={0} />
    </ul>
  );
}
