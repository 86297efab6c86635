import { RuniError } from '../../shared/errors.js';
import type { Invite } from '../../shared/invite-link.js';
import { type DaemonFrame, type Identity, PROTOCOL_VERSION } from '../../shared/protocol.js';
import { readFrame } from '../../shared/read-frame.js';
import { TIMING } from '../../shared/timing.js';
import {
  type Dial,
  isLoopback,
  type Link,
  type RelayAddress,
  silenceOf,
} from '../platform/link.js';
import { within } from '../platform/waiting.js';
import { relayWords } from './requests.js';

const CHECK_RELAY =
  'Check the address and that the relay runs. For a private certificate authority, run: NODE_EXTRA_CA_CERTS=ca.pem runi join LINK';

export interface Enrolment {
  identity: Identity;
  token: string;
}

/** Whether the token and the team's paths would cross a network in the clear. */
export function isExposed(url: string): boolean {
  const { protocol, hostname } = new URL(url);
  return protocol === 'ws:' && !isLoopback(hostname);
}

/** Exchanges an invite for this machine's token. */
export async function enrol(
  dial: Dial,
  invite: Invite & RelayAddress,
  machine: string,
): Promise<Enrolment> {
  const unreachable = (cause: string, fix = CHECK_RELAY): RuniError =>
    new RuniError(`Cannot join the relay at ${invite.url}: ${cause}.`, fix);
  const { code } = invite;
  const join: DaemonFrame = { type: 'join', protocol: PROTOCOL_VERSION, code, machine };
  let link: Link | undefined;
  const answer = new Promise<Enrolment>((resolve, reject) => {
    link = dial(invite, {
      opened: () => link?.send(JSON.stringify(join)),
      closed: (_code, cause, fix) => reject(unreachable(cause ?? 'it closed the connection', fix)),
      received: (text) => {
        const frame = readFrame(text);
        if (frame === 'unknown') return;
        if (frame === 'malformed') reject(unreachable('it does not answer like a Runi relay'));
        else if (frame.type === 'joined') resolve({ identity: frame.identity, token: frame.token });
        else if (frame.type === 'refused')
          reject(new RuniError(relayWords(frame.message), frame.fix && relayWords(frame.fix)));
      },
    });
  });
  const enrolment = await within(TIMING.hello, answer).finally(() => link?.close());
  if (!enrolment) throw unreachable(silenceOf(link));
  return enrolment;
}
