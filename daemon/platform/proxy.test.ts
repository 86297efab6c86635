import { expect, test } from 'vitest';
import { proxyFor } from './proxy.js';

const HTTPS_PROXY = 'proxy.example.com:3128';
const hostFor = (relay, settings) => proxyFor(new URL(relay), settings)?.host;

test.each([
  ['wss://relay.example.com', '*', true],
  ['wss://relay.example.com', 'localhost, EXAMPLE.com', true],
  ['wss://relay.example.com', '.example.com', true],
  ['wss://relay.example.com', '*.example.com', true],
  ['wss://relay.example.com', 'relay.example.com:443', true],
  ['wss://relay.example.com', 'relay.example.com:8443', false],
  ['wss://relay.example.com', 'ample.com,,', false],
  ['wss://relay.example.com', '10.0.0.0/8', false],
  ['wss://10.1.2.3', 'no/subnet fd00::/8 10.0.0.0/8', true],
  ['wss://11.1.2.3', '10.0.0.0/8', false],
  ['wss://[fd00::1]:7864', 'fd00::/8', true],
  ['wss://[::1]', '::1', true],
  ['wss://[::1]', '[::1]', true],
  ['ws://127.0.0.1:7864', '', true],
  ['ws://relay.example.com', '', false],
])('%s with NO_PROXY="%s" goes direct: %s', (relay, NO_PROXY, isDirect) => {
  expect(hostFor(relay, { HTTPS_PROXY, NO_PROXY })).toBe(isDirect ? undefined : HTTPS_PROXY);
});

test('HTTP_PROXY is only for a relay without TLS', () => {
  const HTTP_PROXY = 'http://plain.example.com';
  expect(hostFor('ws://relay.example.com', { HTTPS_PROXY, HTTP_PROXY })).toBe('plain.example.com');
  expect(hostFor('wss://relay.example.com', { HTTP_PROXY })).toBeUndefined();
});

test.each(['socks5://ana:secret@proxy.example.com', 'http://ana:secret@'])(
  'the address %s is refused without being repeated',
  (address) => {
    expect(() => hostFor('wss://relay.example.com', { HTTPS_PROXY: address })).toThrow(
      /^the proxy's address is not of the form http:\/\/USER:PASSWORD@HOST:PORT$/,
    );
  },
);
