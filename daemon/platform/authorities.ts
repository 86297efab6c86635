/** The certificate authorities that a relay's certificate is checked against. */
import { existsSync, readFileSync } from 'node:fs';
import tls, { type SecureContext } from 'node:tls';
import { codeOf } from '../../shared/errors.js';
import type { NetworkSettings } from '../../shared/node/network-settings.js';

/** Where Debian, Fedora and macOS keep the system's, for a Node that cannot ask the system. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

/** From Node 22.15. It reads the keychain on macOS, and the certificate store on Windows. */
const { getCACertificates } = tls as { getCACertificates?: (type: 'system') => string[] };

export interface Authorities {
  secureContext: SecureContext;
  /** Each file that could not be read, with the reason. */
  unread: string[];
}

/** Parsing some 300 certificates takes tens of milliseconds, too long for each attempt. */
let last: { text: string; secureContext: SecureContext } | undefined;

/** Node's, the system's and the user's. Files are read each time, so a renewed one takes effect. */
export function readAuthorities(settings: NetworkSettings, caFile?: string): Authorities {
  const system = settings.SSL_CERT_FILE ?? SYSTEM_BUNDLES.find((path) => existsSync(path));
  const texts: string[] = [];
  const unread: string[] = [];
  for (const path of new Set([system, settings.NODE_EXTRA_CA_CERTS, caFile])) {
    try {
      if (path) texts.push(readFileSync(path, 'utf8'));
    } catch (error) {
      unread.push(`${path} (${codeOf(error)})`);
    }
  }
  const text = texts.join('\n');
  if (last?.text !== text) {
    const ca = [...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), ...texts];
    last = { text, secureContext: tls.createSecureContext({ ca }) };
  }
  return { secureContext: last.secureContext, unread };
}
