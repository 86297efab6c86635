import type { ClientRequestArgs } from 'node:http';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import WebSocket from 'ws';
import { codeOf, messageOf, RuniError } from '../../shared/errors.js';
import { LIMITS } from '../../shared/limits.js';
import type { Home } from '../../shared/node/home.js';
import { type NetworkSettings, readNetworkSettings } from '../../shared/node/network-settings.js';
import { readAuthorities } from './authorities.js';
import type { Dial, Link, LinkEvents, RelayAddress } from './link.js';
import { PROXY_FIX, proxyFor, withoutBrackets } from './proxy.js';

/** A relay adds an envelope to the largest frame that it accepts. */
const LARGEST_FRAME = 2 * LIMITS.frameBytes;
const MOST_UNSENT = 4 * LIMITS.frameBytes;

const CLOSED_ABNORMALLY = 1006;
const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|ISSUER_CERT|LEAF_SIGNATURE/;

/** What is known of one attempt, to tell whose fault a failure is. */
interface Attempt {
  proxy: URL | undefined;
  /** The HTTP status with which the proxy answered. */
  proxyStatus?: number;
  unreadAuthorities: string[];
}

/** Of a proxy it names only the host, since its address can hold a password. */
function explain(error: Error, attempt: Attempt): [cause: string, fix?: string] {
  const { proxy, proxyStatus, unreadAuthorities } = attempt;
  const words = error.message || (codeOf(error) ?? 'it failed');
  if (unreadAuthorities.length > 0 && UNTRUSTED_CERTIFICATE.test(codeOf(error) ?? '')) {
    return [
      `its certificate is not trusted, and the CA file ${unreadAuthorities.join(' and ')} cannot be read`,
      'Put the file back, or name its new place: NODE_EXTRA_CA_CERTS=ca.pem runi daemon restart',
    ];
  }
  if (!proxy || proxyStatus === 200) return [words];
  if (proxyStatus === undefined) return [`the proxy ${proxy.host} failed (${words})`, PROXY_FIX];
  const refusal = proxyStatus === 407 ? 'wants a valid user and password' : 'refused';
  return [`the proxy ${proxy.host} ${refusal} (HTTP ${proxyStatus})`, PROXY_FIX];
}

function connect(relay: RelayAddress, settings: NetworkSettings, events: LinkEvents): Link {
  const url = new URL(relay.url);
  const proxy = proxyFor(url, settings);
  const usesTls = url.protocol === 'wss:' || proxy?.protocol === 'https:';
  const { secureContext, unread = [] } = usesTls ? readAuthorities(settings, relay.caFile) : {};
  const attempt: Attempt = { proxy, unreadAuthorities: unread };

  // Until the proxy has answered, the WebSocket has no socket that it could close.
  const closing = new AbortController();
  const agent = proxy && new HttpsProxyAgent(proxy, { secureContext, signal: closing.signal });
  agent?.on('proxyConnect', ({ statusCode }) => {
    attempt.proxyStatus = statusCode;
  });

  const tls: ClientRequestArgs & ConnectionOptions = {
    secureContext,
    // For an IP address the agent would check the certificate against the name "localhost".
    checkServerIdentity: (_host, cert) => checkServerIdentity(withoutBrackets(url.hostname), cert),
  };
  const limits = { maxPayload: LARGEST_FRAME, perMessageDeflate: false };
  const socket = new WebSocket(url, { ...tls, ...limits, agent });
  let failure: [cause?: string, fix?: string] = [];
  socket.on('open', () => events.opened());
  socket.on('message', (data) => events.received(data.toString()));
  socket.on('error', (error) => {
    failure = explain(error, attempt);
  });
  socket.on('close', (code) => events.closed(code, ...failure));
  return {
    through: proxy?.host,
    send(text: string): void {
      // Reconnecting sends the present state once, where a queue would replay all of the past.
      if (socket.bufferedAmount > MOST_UNSENT) socket.terminate();
      else socket.send(text);
    },
    close(): void {
      socket.terminate();
      if (attempt.proxyStatus === undefined) closing.abort();
    },
  };
}

/** Reads the home's network settings at each attempt. */
export function webSocketDial(home: Home): Dial {
  return (relay, events) => {
    try {
      return connect(relay, readNetworkSettings(home), events);
    } catch (error) {
      const fix = error instanceof RuniError ? error.fix : undefined;
      setImmediate(() => events.closed(CLOSED_ABNORMALLY, messageOf(error), fix));
      return { send(): void {}, close(): void {} };
    }
  };
}
