import type { VNode } from 'preact';
import type { Sharing } from '../../../shared/presence.js';
import type { SessionStatus } from '../../../shared/status.js';
import type { ListedSide } from '../../../shared/status-rows.js';
import { capitalised } from '../../../shared/text.js';
import { describeSide, recipientOf } from '../rules/sides.js';
import { Icon } from './icon.js';

export function Avatar({ name, own }: { name: string; own: boolean }): VNode {
  return (
    <span class={own ? 'avatar own' : 'avatar'} title={name} aria-hidden="true">
      {[...name].slice(0, 2).join('')}
    </span>
  );
}

export function You(): VNode {
  return <span class="tag accent">you</span>;
}

export function SessionState({ session: { state, asOf } }: { session: SessionStatus }): VNode {
  if (asOf) return <span class="state">Last seen {state}</span>;
  const working = state === 'working';
  return <span class={working ? 'state on' : 'state'}>{working ? 'Working' : 'Idle'}</span>;
}

export function sharingLabel({ lines, prompts, diffs }: Sharing): string {
  const shared = [lines && 'lines', prompts && 'prompts', diffs && 'diffs'].filter(Boolean);
  return capitalised(shared.join(', ') || 'paths only');
}

export function SharingMode({ sharing }: { sharing: Sharing }): VNode {
  return (
    <span class="sharing-mode" title="What this session shares with the team">
      <Icon name="sharing" />
      <span class="visually-hidden">Shares </span>
      {sharingLabel(sharing)}
    </span>
  );
}

export type Compose = (to: string) => void;

interface MessageButtonProps {
  to: string;
  name: string;
  compose: Compose;
}

export function MessageButton({ to, name, compose }: MessageButtonProps): VNode {
  const label = `Message ${name}`;
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      title={label}
      onClick={() => compose(to)}
    >
      <Icon name="message" />
    </button>
  );
}

export function MessageSide(props: {
  side: ListedSide;
  sides: ListedSide[];
  compose: Compose;
}): VNode | null {
  const { side, sides, compose } = props;
  const to = recipientOf(side);
  return to ? <MessageButton to={to} name={describeSide(side, sides)} compose={compose} /> : null;
}
