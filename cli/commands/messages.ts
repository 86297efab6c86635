import type { Command } from 'commander';
import type { Results, SentMessage } from '../../shared/local-api.js';
import { describeDelivery, isUndeliverable } from '../../shared/message-words.js';
import { inert } from '../../shared/text.js';
import { answerNo, call, here, type JsonFlag, show } from '../ask.js';
import { jsonOption } from '../json-option.js';
import { colors } from '../output.js';
import { ago, table } from '../render/layout.js';

const EXCERPT_LENGTH = 60;

const EXAMPLES = `Examples:
  runi send ana 'I will leave src/auth.ts to you'
  runi send k3f9 'rebase first: the schema changed'    a session, by its id in runi status
  runi send branch:fix-login 'the API is v2 now'       the next session on that branch
`;

function sentRow(message: SentMessage): string[] {
  const { sentAt, to, state, text, reason } = message;
  return [
    colors.dim(ago(sentAt, Date.now())),
    `to ${inert(to)}`,
    isUndeliverable(message) ? colors.red(state) : state,
    inert(text, EXCERPT_LENGTH),
    inert(reason ?? ''),
  ];
}

function renderSent({ messages }: Results['sent']): string[] {
  return messages.length === 0 ? ['No messages sent lately.'] : table(messages.map(sentRow));
}

export function registerMessages(program: Command): void {
  program
    .command('send')
    .description('leave a message for the next prompt of a session, a member or a branch')
    .argument('<to>', "a member's name, a session's id, or branch:NAME")
    .argument('<text...>', 'the message')
    .addOption(jsonOption())
    .addHelpText('before', EXAMPLES)
    .action(async (to: string, words: string[], flags: JsonFlag): Promise<void> => {
      const message = await call('send', { ...here(), to, text: words.join(' ') });
      if (isUndeliverable(message)) answerNo();
      show(message, flags, () => [describeDelivery(message)]);
    });

  program
    .command('sent')
    .description('show whether your messages arrived')
    .addOption(jsonOption())
    .action(async (flags: JsonFlag): Promise<void> => {
      show(await call('sent', {}), flags, renderSent);
    });
}
