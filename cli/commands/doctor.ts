import type { Command } from 'commander';
import { homeOf } from '../../shared/node/home.js';
import type { JsonFlag } from '../ask.js';
import { renderChecks } from '../doctor/render.js';
import { jsonOption } from '../json-option.js';
import { print, printJson } from '../output.js';

async function doctor(path: string | undefined, { json }: JsonFlag): Promise<void> {
  const { examine } = await import('../doctor/examine.js');
  const checks = await examine(homeOf(), process.cwd(), path);
  if (json) printJson({ checks });
  else print(...renderChecks(checks));
  if (checks.some(({ status }) => status === 'fail')) process.exitCode = 1;
}

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say why warnings do or do not appear, and how to fix it')
    .argument('[path]', 'a file that you expected a warning about')
    .addOption(jsonOption())
    .action(doctor);
}
