import type { VNode } from 'preact';
import { analyzePathOverlap } from '../../../shared/patterns/overlap.js';
import type { Pair } from '../rules/patterns.js';
import { Prose } from '../ui/text.js';

const SURPRISES: { pair: Pair; why: string }[] = [
  { pair: ['src/*/foo.ts', 'src/bar/*.ts'], why: 'Neither pattern matches the other.' },
  { pair: ['a*', '*b'], why: 'The shared file takes a part from each.' },
  { pair: ['src/**/api', 'src/api'], why: '`**` can span no directory at all.' },
  { pair: ['src/**', 'src'], why: 'A trailing `/**` covers its directory too.' },
  { pair: ['src', 'src/*.ts'], why: 'A plain path covers everything beneath it.' },
  { pair: ['app/[id]/page.tsx', 'app/*/page.tsx'], why: 'Brackets are ordinary characters.' },
  { pair: ['src/lib/../api', 'src/api/route.ts'], why: '`..` is resolved first.' },
  { pair: ['src/*.ts', 'src/nested/a.ts'], why: '`*` never crosses a slash.' },
  { pair: ['src/api', 'src/apiary'], why: 'A shared prefix is not a shared directory.' },
];

export function Surprises({ onTry }: { onTry: (pair: Pair) => void }): VNode {
  return (
    <table class="card surprises">
      <thead>
        <tr>
          <th>Patterns</th>
          <th>Both cover</th>
          <th>Why</th>
        </tr>
      </thead>
      <tbody>
        {SURPRISES.map(({ pair, why }) => {
          const { witness } = analyzePathOverlap(...pair);
          return (
            <tr key={why}>
              <td>
                <button type="button" class="pair" title="Try it" onClick={() => onTry(pair)}>
                  <span class="chip">{pair[0]}</span> <span class="chip">{pair[1]}</span>
                </button>
              </td>
              <td>
                {witness === null ? (
                  <span class="note">Nothing</span>
                ) : (
                  <span class="chip" data-tone="danger">
                    {witness}
                  </span>
                )}
              </td>
              <td class="note">
                <Prose text={why} />
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
