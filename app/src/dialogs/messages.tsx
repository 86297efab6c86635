import type { TargetedKeyboardEvent, VNode } from 'preact';
import type { SentMessage } from '../../../shared/local-api.js';
import { roomLeft } from '../../../shared/message-text.js';
import { inert } from '../../../shared/text.js';
import type { Drafts } from '../data/use-drafts.js';
import type { Scene } from '../data/use-live.js';
import { listMembers } from '../rules/members.js';
import { orderSessions } from '../rules/severity.js';
import { Failure } from '../ui/blocks.js';
import { SentMessages } from './sent-messages.js';

interface MessagesProps {
  scene: Scene;
  sent: SentMessage[];
  drafts: Drafts;
}

type Option = [value: string, label: string];

function Recipients({ scene, chosen }: { scene: Scene; chosen: string }): VNode {
  const { status, findings } = scene;
  const sessions = orderSessions(status.sessions).filter(({ agent }) => agent !== 'manual');
  const parked = findings.flatMap(({ sides }) => sides).filter(({ source }) => source === 'pushed');
  const branches = [...sessions, ...status.unmerged, ...parked].flatMap(
    ({ branch }) => branch ?? [],
  );
  const groups: Record<string, Option[]> = {
    Members: listMembers(status).map(({ name, own }) => [name, own ? 'Your next session' : name]),
    Sessions: sessions.map(({ id, member, agent, branch }) => [
      id,
      `${member}’s ${agent} on ${inert(branch ?? 'detached HEAD')} (${id})`,
    ]),
    Branches: [...new Set(branches)].map((branch) => [
      `branch:${branch}`,
      `The next session on ${inert(branch)}`,
    ]),
  };
  const isListed = Object.values(groups).some((group) => group.some(([to]) => to === chosen));
  return (
    <>
      <option value="">Choose a member, a session or a branch</option>
      {chosen && !isListed && <option value={chosen}>{inert(chosen)} (out of sight)</option>}
      {Object.entries(groups).map(([title, options]) => (
        <optgroup key={title} label={title}>
          {options.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </optgroup>
      ))}
    </>
  );
}

function submitOnControlEnter(event: TargetedKeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.currentTarget.form?.requestSubmit();
}

export function Messages({ scene, sent, drafts }: MessagesProps): VNode {
  const { to, draft } = drafts;
  const room = roomLeft(draft.text);
  const tooLong = room < 0;

  function send(event: Event): void {
    event.preventDefault();
    if (!tooLong) drafts.send(scene.place);
  }

  return (
    <>
      <form class="dialog-part" onSubmit={send}>
        <label class="field">
          To
          <select
            required
            autofocus={!to}
            value={to}
            onChange={(event) => drafts.choose(event.currentTarget.value)}
          >
            <Recipients scene={scene} chosen={to} />
          </select>
        </label>
        <label class="field">
          Message
          <textarea
            required
            autofocus={Boolean(to)}
            rows={4}
            readOnly={draft.sending}
            value={draft.text}
            placeholder="I am about to land my change to the login code. Could you rebase after it?"
            onInput={(event) => drafts.write(event.currentTarget.value)}
            onKeyDown={submitOnControlEnter}
          />
        </label>
        <Failure error={draft.failure} />
        <div class="form-foot">
          <p class="note">It arrives once, with their next prompt.</p>
          <span class={tooLong ? 'badge' : 'note'} data-tone="danger">
            {tooLong ? `Too long by ${-room}` : `${room} left`}
          </span>
          <button type="submit" class="button primary" aria-disabled={draft.sending || tooLong}>
            {draft.sending ? 'Sending…' : 'Send'}
          </button>
        </div>
      </form>
      <SentMessages messages={sent} />
    </>
  );
}
