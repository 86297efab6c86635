import type { MessageDraft } from './protocol.js';

/** Whether any of the member's machines may deliver it. */
export function isForMember({ to }: Pick<MessageDraft, 'to'>): boolean {
  return to.machine === undefined && to.branch === undefined;
}
