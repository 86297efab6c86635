import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { judge, type Pair } from '../rules/patterns.js';
import { Section } from '../ui/blocks.js';
import { Path, Prose } from '../ui/text.js';
import { Surprises } from './surprises.js';

interface PatternFieldProps {
  label: string;
  example: string;
  value: string;
  onInput: (value: string) => void;
}

function PatternField({ label, example, value, onInput }: PatternFieldProps): VNode {
  return (
    <label class="field">
      {label}
      <input
        value={value}
        placeholder={example}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

export function CheckerView(): VNode {
  const [[a, b], setPair] = useState<Pair>(['', '']);
  const { tone, title, text, witness, advice } = judge([a, b]);
  const verdict = useRef<HTMLOutputElement>(null);

  function tryPair(pair: Pair): void {
    setPair(pair);
    verdict.current?.scrollIntoView({ block: 'center' });
  }

  return (
    <>
      <Section title="Can two claims cover one file?" aside="Nothing here is stored or sent">
        <div class="card">
          <div class="patterns">
            <PatternField
              label="First pattern"
              example="src/*/index.ts"
              value={a}
              onInput={(value) => setPair([value, b])}
            />
            <PatternField
              label="Second pattern"
              example="src/auth/**"
              value={b}
              onInput={(value) => setPair([a, value])}
            />
          </div>
          <output ref={verdict} class="verdict" data-tone={tone}>
            <span class="badge">{title}</span>{' '}
            <span>
              <Prose text={text} /> {witness && <Path path={witness} />}
              {advice.map((sentence) => (
                <span key={sentence} class="verdict-advice">
                  {sentence}
                </span>
              ))}
            </span>
          </output>
        </div>
      </Section>
      <Section
        title="Pairs that surprise"
        aside={<Prose text="Only `*`, `**` and `?` are syntax" />}
      >
        <Surprises onTry={tryPair} />
      </Section>
    </>
  );
}
