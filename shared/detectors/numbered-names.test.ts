import { expect, it } from 'vitest';
import { clashInSlot, numberedSlot } from './numbered-names.js';

function clash(a, b) {
  return numberedSlot(a) !== undefined && numberedSlot(a) === numberedSlot(b) && clashInSlot(a, b);
}

it.each([
  ['db/0042_users.sql', 'db/0042_orders.sql'],
  ['db/0042_users.sql', 'db/42_orders.sql'],
  ['db/V42__users.sql', 'db/V42__orders.sql'],
  ['db/V1_2__users.sql', 'db/V1.2__orders.sql'],
  ['db/0042_users.up.sql', 'db/0042_orders.down.sql'],
  ['db/001.do.users.sql', 'db/001.do.orders.sql'],
  ['db/20261225093000_users.rb', 'db/20261225093000_orders.rb'],
  ['adr/0007-use-redis.md', 'adr/0007-drop-ie.md'],
  ['docs/ADR-0012-redis.md', 'docs/adr-12-queues.md'],
  ['SPEC-52-login.md', 'SPEC-52-billing.md'],
  ['db/migrations/0002_users/up.sql', 'db/migrations/0002_orders/up.sql'],
  ['db/changelog/2001-users.xml', 'db/changelog/2001-orders.xml'],
  ['drizzle/0002_users/migration.sql', 'drizzle/0002_orders/migration.sql'],
  ['0001_用户.sql', '0001_订单.sql'],
])('%s clashes with %s', (a, b) => {
  expect([clash(a, b), clash(b, a)]).toEqual([true, true]);
});

it.each([
  ['db/0042_users.sql', 'db/0043_orders.sql'],
  ['db/0042_users.sql', 'other/0042_orders.sql'],
  ['db/V1_1__users.sql', 'db/V1_2__orders.sql'],
  ['db/0042_users.up.sql', 'db/0042_users.down.sql'],
  ['db/0042_users_up.sql', 'db/0042_users_down.sql'],
  ['db/0042_up.sql', 'db/0042_down.sql'],
  ['db/001.do.users.sql', 'db/001.undo.users.sql'],
  ['db/0042_users.ts', 'db/0042_users.test.ts'],
  ['posts/2026-12-25-hello.md', 'posts/2026-12-25-goodbye.md'],
  ['posts/20261225-hello.md', 'posts/20261225-goodbye.md'],
  ['db/2026_12_25_090000_users.php', 'db/2026_12_25_100000_orders.php'],
  ['ADR-12-redis.md', 'SPEC-12-login.md'],
  ['icons/128_dark.png', 'icons/128_light.png'],
  ['templates/404_page.html', 'templates/404_admin.html'],
  ['conf.d/20-tls.conf', 'conf.d/20-cache.conf'],
  ['icon-16-dark.png', 'icon-16-light.png'],
  ['JIRA-52-notes.md', 'JIRA-52-plan.md'],
  ['pages/404.html', 'pages/404.css'],
  ['src/2fa_setup.ts', 'src/2fa_verify.ts'],
  ['src/v2_client.ts', 'src/v2_server.ts'],
  ['changelog.d/1234.feature.rst', 'changelog.d/1234.bugfix.rst'],
  ['test/fixtures/200_user.json', 'test/fixtures/200_order.json'],
  ['reports/2024-budget.md', 'reports/2024-roadmap.md'],
  ['migrations/0002_users/up.sql', 'migrations/0002_users/down.sql'],
  ['migrations/0002_users/up.sql', 'migrations/0003_orders/up.sql'],
  ['0042_users/a.sql', '0042_users/b.sql'],
])('%s does not clash with %s', (a, b) => {
  expect([clash(a, b), clash(b, a)]).toEqual([false, false]);
});
