/** Which proxy, if any, a relay is reached through. */
import { BlockList, isIP } from 'node:net';
import { RuniError } from '../../shared/errors.js';
import type { NetworkSettings } from '../../shared/node/network-settings.js';
import { isLoopback } from './link.js';

export const PROXY_FIX =
  'Correct or unset HTTPS_PROXY, or add the relay to NO_PROXY. Then, in that shell: runi daemon restart';

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');

function isInSubnet(host: string, subnet: string): boolean {
  const [network = '', bits] = subnet.split('/');
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  try {
    const list = new BlockList();
    list.addSubnet(network, Number(bits), family);
    return list.check(host, family);
  } catch {
    // It is of the other family, or no subnet at all.
    return false;
  }
}

/** As curl reads NO_PROXY: `*`, a host with all below it, or a subnet. Go's `host:port` works too. */
function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const host = withoutBrackets(hostname);
  const names = [host, `${hostname}:${port || (protocol === 'wss:' ? 443 : 80)}`];
  const entries = noProxy.toLowerCase().split(/[,\s]+/);
  return entries.filter(Boolean).some((entry) => {
    if (entry === '*') return true;
    if (entry.includes('/')) return isInSubnet(host, entry);
    const domain = entry.endsWith(']') ? withoutBrackets(entry) : entry.replace(/^\*?\./, '');
    return names.some((name) => name === domain || name.endsWith(`.${domain}`));
  });
}

export function proxyFor(relay: URL, settings: NetworkSettings): URL | undefined {
  const { HTTPS_PROXY, HTTP_PROXY, NO_PROXY = '' } = settings;
  const isEncrypted = relay.protocol === 'wss:';
  // The token goes there in the clear only because it stays on this machine.
  if (!isEncrypted && isLoopback(relay.hostname)) return undefined;
  const address = isEncrypted ? HTTPS_PROXY : (HTTP_PROXY ?? HTTPS_PROXY);
  if (!address || isExempt(relay, NO_PROXY)) return undefined;
  const url = address.includes('://') ? address : `http://${address}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return new URL(url);
  // The value is not repeated, since it can hold a password.
  throw new RuniError(
    "the proxy's address is not of the form http://USER:PASSWORD@HOST:PORT",
    PROXY_FIX,
  );
}
