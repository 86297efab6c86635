import type { VNode } from 'preact';
import { describePreview } from '../../../shared/action-words.js';
import { inDirectory } from '../../../shared/shell.js';
import { inert, inertLines } from '../../../shared/text.js';
import type { WhyOther } from '../../../shared/why.js';
import { CopyButton } from '../ui/copy-button.js';
import { Prose } from '../ui/text.js';

interface AdviceProps {
  other: WhyOther;
  title: string;
  /** The worktree that the advice is for. */
  root: string;
}

/** A sync rewrites whichever worktree it is run in, so the command says where. */
function Command({ command, root }: { command: string; root: string }): VNode {
  const text = inDirectory(root, command);
  return (
    <div class="command">
      <code>{inertLines(text)}</code>
      <CopyButton label="Copy command" text={text} />
    </div>
  );
}

export function Advice({ other, title, root }: AdviceProps): VNode {
  const { advice, adviceForPerson = advice, sync, command } = other;
  return (
    <section class="advice" aria-label="What to do">
      <p>
        <strong>{title}</strong> <Prose text={adviceForPerson} />
      </p>
      {sync && <p>{describePreview(sync, inert)}</p>}
      {command && <Command command={command} root={root} />}
    </section>
  );
}
