import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { LIMITS } from '../../../shared/limits.js';
import type { Params, Results } from '../../../shared/local-api.js';
import type { Sharing } from '../../../shared/presence.js';
import { call } from '../data/api.js';
import { Failure } from '../ui/blocks.js';
import { describeSharing } from '../ui/people.js';
import { Preview } from './preview.js';

const SWITCHES: { key: keyof Sharing; title: string; text: string }[] = [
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
];

function Switch(props: { label: string; on: boolean; onChange: (on: boolean) => void }): VNode {
  return (
    <button
      type="button"
      role="switch"
      class="switch"
      aria-label={props.label}
      aria-checked={props.on}
      onClick={() => props.onChange(!props.on)}
    />
  );
}

interface SwitchesProps {
  switches: Results['share'];
  share: (change: Params<'share'>) => void;
}

function Switches({ switches: { machine, repository }, share }: SwitchesProps): VNode {
  return (
    <table class="switches">
      <thead>
        <tr>
          <th>Shared</th>
          <th>Machine default</th>
          <th>This repository</th>
        </tr>
      </thead>
      <tbody>
        {SWITCHES.map(({ key, title, text }) => (
          <tr key={key}>
            <th scope="row">
              {title}
              <p class="note">{text}</p>
            </th>
            <td>
              <Switch
                label={`${title} on this machine`}
                on={machine[key]}
                onChange={(on) => share({ [key]: on })}
              />
            </td>
            <td>
              <Switch
                label={`${title} in this repository`}
                on={(repository ?? machine)[key]}
                onChange={(on) => share({ [key]: on, repo: true })}
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Exceptions({
  switches: { machine, repository, exceptions },
  share,
}: SwitchesProps): VNode {
  const { prompts, lines } = repository ?? machine;
  const followMachine = (): void => share({ prompts: null, lines: null, repo: true });
  return (
    <>
      {(prompts !== machine.prompts || lines !== machine.lines) && (
        <button type="button" class="more" onClick={followMachine}>
          Use the machine’s switches here
        </button>
      )}
      {exceptions.map((other) => (
        <p key={other.name} class="note">
          {other.name} has switches of its own: {describeSharing(other).toLowerCase()}.
        </p>
      ))}
    </>
  );
}

export function SharingPanel(props: { repository: string; inForce: Sharing }): VNode {
  const { repository, inForce } = props;
  const [switches, setSwitches] = useState<Results['share']>();
  const [failure, setFailure] = useState<Error>();
  const [previewing, setPreviewing] = useState(false);

  function share(change: Params<'share'>): void {
    setFailure(undefined);
    call('share', { repository, ...change }).then(setSwitches, setFailure);
  }

  // A switch can also be turned in a terminal while this is open.
  useEffect(() => share({}), [repository, inForce.lines, inForce.prompts]);

  return (
    <>
      <div class="dialog-part">
        <p>
          Teammates always see the paths that your sessions hold, and never file contents. Turning a
          switch off withdraws what it shared.
        </p>
        {switches && <Switches switches={switches} share={share} />}
        {switches && <Exceptions switches={switches} share={share} />}
        <Failure error={failure} />
      </div>
      <details class="dialog-part" onToggle={(event) => setPreviewing(event.currentTarget.open)}>
        <summary>Preview exactly what teammates receive</summary>
        {previewing && switches && <Preview repository={repository} switches={switches} />}
      </details>
    </>
  );
}
