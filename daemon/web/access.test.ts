import { expect, it } from 'vitest';
import { Access, TOKEN_LIFETIME } from './access.js';

it('redeems a token once and in time, and otherwise says why not', () => {
  const access = new Access();
  const [prompt, late] = [access.issueToken(0), access.issueToken(0)];
  expect(access.redeem(prompt, TOKEN_LIFETIME - 1)).toBeUndefined();
  expect(access.redeem(prompt, TOKEN_LIFETIME - 1)).toBe('used');
  access.issueToken(TOKEN_LIFETIME);
  expect(access.redeem(late, TOKEN_LIFETIME)).toBe('expired');
  expect(access.redeem('', 0)).toBe('unknown');
});

it('admits only its own cookie together with the key of this run', () => {
  const access = new Access();
  const { cookie, key } = access.credentials;
  expect(access.admits({ cookie, key })).toBe(true);
  expect(access.admits({ cookie })).toBe(false);
  expect(access.admits({ key })).toBe(false);
  expect(access.admits({ cookie, key: cookie })).toBe(false);
  expect(access.admits({ cookie: 'é'.repeat(cookie.length), key })).toBe(false);
  expect(new Access().admits({ cookie, key })).toBe(false);
});
