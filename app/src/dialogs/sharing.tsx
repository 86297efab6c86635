import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { LIMITS } from '../../../shared/limits.js';
import type { Params, Results } from '../../../shared/local-api.js';
import { describeSharing } from '../../../shared/status-words.js';
import { useAction, useAnswer } from '../data/use-answer.js';
import type { Scene } from '../data/use-live.js';
import { Failure, Notice } from '../ui/blocks.js';
import { Switch } from '../ui/switch.js';
import { Preview } from './preview.js';

const SWITCHES = [
  {
    key: 'lines',
    title: 'Lines',
    text: 'Line ranges and hashes, which tell a real conflict from two edits far apart.',
  },
  {
    key: 'prompts',
    title: 'Prompts',
    text: `The first ${LIMITS.promptLength} characters of each session’s opening request.`,
  },
  {
    key: 'diffs',
    title: 'Diffs',
    text: 'A teammate may ask for your diff of one file that you hold.',
  },
] as const;

const OVERRIDES = { follow: null, on: true, off: false };

interface SwitchesProps {
  switches: Results['share'];
  share: (change: Params<'share'>) => void;
}

function SwitchRow(props: SwitchesProps & { row: (typeof SWITCHES)[number] }): VNode {
  const { key, title, text } = props.row;
  const { machine, repository } = props.switches;
  const on = machine[key] ?? false;
  const override = repository?.[key] ? 'on' : 'off';
  const chosen = repository?.overrides?.includes(key) ? override : 'follow';
  return (
    <tr>
      <th scope="row">
        {title}
        <p class="note">{text}</p>
      </th>
      <td>
        <Switch
          label={`${title} on this machine`}
          on={on}
          onChange={(turned) => props.share({ [key]: turned })}
        />
      </td>
      <td>
        <select
          aria-label={`${title} in this repository`}
          class={chosen === 'follow' ? undefined : 'overrides'}
          value={chosen}
          onChange={({ currentTarget: { value } }) =>
            props.share({ [key]: OVERRIDES[value as keyof typeof OVERRIDES], repo: true })
          }
        >
          <option value="follow">{on ? 'As machine: on' : 'As machine: off'}</option>
          <option value="on">Always on</option>
          <option value="off">Always off</option>
        </select>
      </td>
    </tr>
  );
}

function Switches(props: SwitchesProps): VNode {
  return (
    <>
      <table class="switches">
        <thead>
          <tr>
            <th>Shared</th>
            <th>Machine</th>
            <th>This repository</th>
          </tr>
        </thead>
        <tbody>
          {SWITCHES.map((row) => (
            <SwitchRow key={row.key} row={row} {...props} />
          ))}
        </tbody>
      </table>
      {props.switches.exceptions.map((other, index) => (
        <p key={index} class="note">
          {other.name} has switches of its own: {describeSharing(other)}.
        </p>
      ))}
    </>
  );
}

export function SharingPanel({ scene: { place, status } }: { scene: Scene }): VNode {
  const switches = useAnswer('share', place);
  const { run, failure } = useAction();
  const [previewing, setPreviewing] = useState(false);
  return (
    <>
      <div class="dialog-part">
        {status.paused && (
          <Notice tone="warning" message="Runi is paused, so no session is shared." />
        )}
        <p>
          Teammates always see the paths that your sessions hold, and no file contents unless Diffs
          is on. Turning a switch off withdraws what it shared.
        </p>
        {switches.value && (
          <Switches
            switches={switches.value}
            share={(change) => run('share', { ...place, ...change })}
          />
        )}
        <Failure error={failure ?? switches.failure} />
      </div>
      <details class="dialog-part" onToggle={(event) => setPreviewing(event.currentTarget.open)}>
        <summary>Preview exactly what teammates receive</summary>
        {previewing && <Preview place={place} />}
      </details>
    </>
  );
}
