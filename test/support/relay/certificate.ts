import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { findProgram } from '../programs.js';

export const OPENSSL = findProgram('openssl');

interface Certificate {
  cert: string;
  key: string;
}

/** The paths of a new certificate for 127.0.0.1 and of its key. Without `issuer` it signs itself. */
export function makeCertificate(folder: string, name = 'relay', issuer?: Certificate): Certificate {
  const cert = join(folder, `${name}.crt`);
  const key = join(folder, `${name}.key`);
  const request = 'req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1';
  const subject = `-subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
  const args = [...`${request} ${subject}`.split(' '), '-out', cert, '-keyout', key];
  if (issuer) args.push('-CA', issuer.cert, '-CAkey', issuer.key);
  execFileSync(OPENSSL as string, args, { stdio: 'pipe' });
  return { cert, key };
}
