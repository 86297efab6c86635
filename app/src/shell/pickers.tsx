import type { VNode } from 'preact';
import { shortestEnds } from '../../../shared/folder-names.js';
import { inert } from '../../../shared/text.js';
import type { Live } from '../data/use-live.js';
import { navigate } from '../data/use-route.js';
import { labelRepositories } from '../rules/repositories.js';
import { EVERYTHING, type Route } from '../rules/route.js';
import { Icon } from '../ui/icon.js';

interface PickerProps {
  name: 'repository' | 'worktree';
  label: string;
  chosen: string | undefined;
  ids: string[];
  labels: string[];
  onChoose: (id: string) => void;
}

function Picker({ name, label, chosen = '', ids, labels, onChoose }: PickerProps): VNode {
  const isListed = ids.includes(chosen);
  return (
    <div class="picker">
      <Icon name={name} />
      <select
        id={name}
        aria-label={label}
        title={label}
        value={isListed ? chosen : ''}
        onChange={(event) => onChoose(event.currentTarget.value)}
      >
        {!isListed && <option value="">Choose a {name}</option>}
        {ids.map((id, index) => (
          <option key={id} value={id}>
            {inert(labels[index] ?? id)}
          </option>
        ))}
      </select>
      <Icon name="expand" />
    </div>
  );
}

/** They follow the address and not the daemon's answer, which may be slow to come. */
export function Pickers({ route, live }: { route: Route; live: Live }): VNode | null {
  const repositories = live.tracked?.repositories ?? [];
  if (repositories.length === 0) return null;
  const checkouts = live.repository?.checkouts ?? [];
  const ids = checkouts.map(({ id }) => id);
  const hasChoice = ids.some((id) => route.worktree !== undefined && id !== route.worktree);
  return (
    <div class="pickers">
      <Picker
        name="repository"
        label="Repository"
        chosen={live.repository?.id}
        ids={repositories.map(({ id }) => id)}
        labels={labelRepositories(repositories)}
        onChoose={(repository) => navigate({ ...EVERYTHING, repository, worktree: undefined })}
      />
      {hasChoice && (
        <Picker
          name="worktree"
          label="Worktree whose rules apply"
          chosen={route.worktree}
          ids={ids}
          labels={shortestEnds(checkouts.map(({ root }) => root))}
          onChoose={(worktree) => navigate({ worktree })}
        />
      )}
    </div>
  );
}
