import { UsageError } from '../shared/errors.js';
import { formatInviteLink } from '../shared/invite-link.js';
import { nameSchema } from '../shared/presence.js';
import { quoted } from '../shared/text.js';
import { Ledger } from './core/ledger.js';
import { type InviteTerms, invite } from './rules/invites.js';
import { type Random, secureRandom, workspaceIdOf } from './secrets.js';
import { type Location, withStore } from './store/open.js';
import type { Store } from './store/store.js';

/** Writes an invite straight to the store, beside any running relay, and returns its code. */
export async function createInvite(
  context: { store: Store; now(): number; random: Random },
  workspace: string,
  terms: InviteTerms,
): Promise<string> {
  const name = workspace.normalize();
  const ledger = new Ledger(context, workspaceIdOf(name));
  return (await ledger.transact((edit) => invite(edit, name, terms, null))).code;
}

export function createInviteLink(
  location: Location,
  { url, workspace, ...terms }: InviteTerms & { url: string; workspace: string },
): Promise<{ link: string; isFirst: boolean }> {
  checkName('member', terms.member);
  checkName('workspace', workspace);
  if (!/^wss?:\/\/[^\s#@]+$/.test(url) || !URL.canParse(url)) {
    throw new UsageError(
      `${quoted(url)} is not a relay's address.`,
      'Give the ws:// or wss:// URL at which daemons reach the relay, like wss://relay.example.com.',
    );
  }
  return withStore(location, 'write', async (store) => {
    const context = { store, now: Date.now, random: secureRandom };
    const isFirst = !(await store.workspaces()).includes(workspaceIdOf(workspace.normalize()));
    const code = await createInvite(context, workspace, terms);
    return { link: formatInviteLink({ url, code }), isFirst };
  });
}

function checkName(what: string, name: string): void {
  if (nameSchema.safeParse(name).success) return;
  throw new UsageError(
    `${quoted(name)} cannot be a ${what}'s name.`,
    `Use one word of at most ${nameSchema.maxLength} letters, digits and . _ @ -`,
  );
}
