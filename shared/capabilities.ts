/**
 * What a relay or a teammate's machine can do beyond the first release. Each side names its
 * capabilities when it connects, and a feature is used only where all that it needs have it.
 */
import { ensure } from './collections.js';
import { RuniError } from './errors.js';
import type { Problem } from './status.js';
import { inert } from './text.js';

type Side = 'relay' | 'teammate';

/** `of` says who needs it, and `feature` what is missing without it, in doctor's words. */
const CAPABILITIES = {
  details: { of: ['relay'], feature: 'passing on the details that newer forecasts need' },
  profiles: { of: ['relay', 'teammate'], feature: 'versions and modes in runi members' },
  lineage: { of: ['teammate'], feature: 'grades for stacks, shared branches and renames' },
  names: { of: ['teammate'], feature: 'warnings of merges that would not build' },
  revoke: { of: ['relay'], feature: "revoking one machine, or a removed admin's invites" },
  recommend: { of: ['relay'], feature: 'a recommended mode' },
  branchMessages: { of: ['relay', 'teammate'], feature: 'messages to a branch' },
  wholeMessages: { of: ['teammate'], feature: 'line breaks in messages' },
  diffs: { of: ['relay', 'teammate'], feature: 'diffs on request' },
} satisfies Record<string, { of: Side[]; feature: string }>;

export type Capability = keyof typeof CAPABILITIES;

/** What one side says of itself. The first release says nothing. */
export interface Peer {
  version: string;
  capabilities: string[];
}

export const FIRST_RELEASE: Peer = { version: '0.1.0', capabilities: [] };

export function capabilitiesOf(side: Side): Capability[] {
  const names = Object.keys(CAPABILITIES) as Capability[];
  return names.filter((name) => (CAPABILITIES[name].of as Side[]).includes(side));
}

export function can(peer: Peer | undefined, capability: Capability): boolean {
  return peer?.capabilities.includes(capability) ?? false;
}

function featuresLacking(peer: Peer, side: Side): string {
  return capabilitiesOf(side)
    .filter((name) => !can(peer, name))
    .map((name) => CAPABILITIES[name].feature)
    .join('; ');
}

const UPGRADE_RELAY = 'Ask its operator to upgrade Runi there.';

export function requireOfRelay(relay: Peer, capability: Capability): void {
  if (can(relay, capability)) return;
  const { feature } = CAPABILITIES[capability];
  throw new RuniError(
    `The relay runs Runi ${inert(relay.version)}, which lacks ${feature}.`,
    UPGRADE_RELAY,
  );
}

const MOST_NAMED = 5;

/** The features that this machine goes without, since its relay or its teammates are older. */
export function missingFeatures(
  relay: Peer,
  members: { name: string; machines: { name: string; profile?: Peer }[] }[],
): Problem[] {
  const problems: Problem[] = [];
  const ofRelay = featuresLacking(relay, 'relay');
  if (ofRelay) {
    const message = `The relay runs Runi ${inert(relay.version)}, which lacks: ${ofRelay}.`;
    problems.push({ message, fix: UPGRADE_RELAY });
  }
  // Such a relay says nothing of any machine, so none can be called old.
  if (!can(relay, 'profiles')) return problems;
  const machinesByLack = new Map<string, string[]>();
  for (const member of members) {
    for (const { name, profile = FIRST_RELEASE } of member.machines) {
      const features = featuresLacking(profile, 'teammate');
      if (!features) continue;
      const lack = `Runi ${inert(profile.version)}, which lacks: ${features}`;
      ensure(machinesByLack, lack, () => []).push(`${member.name}@${name}`);
    }
  }
  for (const [lack, machines] of machinesByLack) {
    const more = machines.length > MOST_NAMED ? ` and ${machines.length - MOST_NAMED} more` : '';
    problems.push({
      message: `${machines.slice(0, MOST_NAMED).join(', ')}${more} last ran ${lack}.`,
      fix: 'Ask them to upgrade Runi. Warnings about files work as it is.',
    });
  }
  return problems;
}
