import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HooksUpdate } from '../../../shared/local-api.js';
import { SETTINGS, type Settings } from '../../../shared/settings.js';
import { act } from '../data/connection.js';
import { useAnswer } from '../data/use-answer.js';
import type { NotificationSwitch } from '../data/use-notifications.js';
import { Failure, Notice } from '../ui/blocks.js';
import { Switch } from '../ui/switch.js';

const MODES: Record<Settings['mode'], { title: string; text: string }> = {
  prompt: {
    title: 'At the next prompt',
    text: 'An agent hears nothing within a turn, and is told of overlaps when you next prompt it.',
  },
  autonomous: {
    title: 'Autonomous: within a turn too',
    text: 'For long turns and headless runs. An agent gets a briefing, a note when it reads a file that another holds, and new findings after its edits.',
  },
};

function Mode(): VNode {
  const settings = useAnswer('config', {});
  const [outcome, setOutcome] = useState<{ hooks?: HooksUpdate; failure?: Error }>({});
  const changed = outcome.hooks?.changed ?? [];

  function choose(value: string): void {
    act('config', { key: 'mode', value }).then(setOutcome, (failure) => setOutcome({ failure }));
  }

  return (
    <div class="dialog-part">
      <fieldset class="choices">
        <legend>When this machine’s agents hear</legend>
        {SETTINGS.mode.map((mode) => (
          <label key={mode}>
            <input
              type="radio"
              name="mode"
              value={mode}
              checked={settings.value?.mode === mode}
              onChange={() => choose(mode)}
            />
            <strong>{MODES[mode].title}</strong>
            <span class="note">{MODES[mode].text}</span>
          </label>
        ))}
      </fieldset>
      {changed.length > 0 && (
        <p class="note">
          The hooks of {changed.join(', ')} have changed. Restart a session that is running.
        </p>
      )}
      {outcome.hooks?.problems.map(({ message, fix }) => (
        <Notice key={message} tone="warning" message={message} fix={fix} />
      ))}
      <Failure error={outcome.failure ?? settings.failure} />
    </div>
  );
}

export function SettingsPanel({ notifications }: { notifications: NotificationSwitch }): VNode {
  return (
    <>
      <Mode />
      <div class="dialog-part">
        <div class="form-foot">
          <p>
            <strong>Notifications</strong>
            <br />
            <span class="note">
              This browser announces a new conflict of yours, while the page is open in any tab.
            </span>
          </p>
          <Switch label="Notifications" on={notifications.on} onChange={notifications.turn} />
        </div>
        <Failure error={notifications.failure} />
      </div>
    </>
  );
}
