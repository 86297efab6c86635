import type { Command } from 'commander';
import { call, here, type JsonFlag, show } from '../ask.js';
import { openInBrowser } from '../browser.js';
import { jsonOption } from '../json-option.js';

export function registerApp(program: Command): void {
  program
    .command('app')
    .description('open the web page, and print its URL')
    .option('--no-open', 'only print the URL')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag & { open: boolean }): Promise<void> => {
      const page = await call('app', here());
      show(page, flags, ({ url }) => [url]);
      if (flags.open) await openInBrowser(page.url);
    });
}
