import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { groupBy } from '../../../shared/collections.js';
import type { Plan } from '../../../shared/plan.js';
import { seesEverything } from '../../../shared/status-words.js';
import { inert } from '../../../shared/text.js';
import { type Arc, arcsOf, keysOf, touches } from '../rules/plan.js';
import type { ViewProps } from '../shell/view-props.js';
import { Empty, Section, Waiting } from '../ui/blocks.js';
import { Icon } from '../ui/icon.js';
import { usePage } from '../ui/paging.js';
import { Prose } from '../ui/text.js';
import { Step } from './step.js';

/** Past this many, arcs are a blot, so only the chosen branch's are drawn. */
const MOST_ARCS = 150;
/** Past this many, arcs are grey until a branch is chosen. */
const FEW_ARCS = 12;

function Arcs({ arcs, chosen }: { arcs: Arc[]; chosen: number }): VNode {
  const span = ({ earlier, later }: Arc): number => later - earlier;
  const drawn = arcs
    .filter((arc) => arcs.length <= MOST_ARCS || touches(arc, chosen))
    .sort((a, b) => span(a) - span(b));
  const isGrey = (arc: Arc): boolean =>
    chosen < 0 ? arcs.length > FEW_ARCS : !touches(arc, chosen);
  return (
    <>
      {drawn.map((arc, rank) => (
        <div
          key={`${arc.earlier} ${arc.later}`}
          class={arc.certain ? 'arc' : 'arc uncertain'}
          data-grey={isGrey(arc) || undefined}
          style={{
            gridRow: `${arc.earlier + 1} / ${arc.later + 1}`,
            width: `${12 + (76 * (rank + 1)) / Math.max(4, drawn.length)}%`,
          }}
        />
      ))}
    </>
  );
}

/** The steps of `order` have one target. */
function Order({ order, isBehind }: Pick<Plan, 'order'> & { isBehind?: boolean }): VNode {
  const base = order[0]?.target;
  const [chosenKey, setChosenKey] = useState<string>();
  const { shown, more } = usePage(order, 100, 100);
  const keys = keysOf(shown);
  const chosen = keys.indexOf(chosenKey ?? '');
  const arcs = arcsOf(shown);
  const isNear = (index: number): boolean =>
    arcs.some((arc) => touches(arc, chosen) && touches(arc, index));
  const clean = order.filter((step) => step.clean).length;
  const unknown = order.filter((step) => step.unknown).length;
  const tally = `${clean} clean, ${order.length - clean - unknown} to settle first${unknown > 0 ? `, ${unknown} not known` : ''}`;
  return (
    <Section
      title={base ? `Order of merging into ${inert(base)}` : 'Order of merging'}
      count={order.length}
      aside={isBehind ? 'Updating…' : tally}
    >
      <div class={isBehind ? 'card stale' : 'card'}>
        <p class="lane-head">
          <span class="step-number">
            <Icon name="branch" />
          </span>
          <strong>{inert(base ?? 'The integration branch')}</strong>
        </p>
        <div class="plan" style={{ gridTemplateRows: `repeat(${shown.length}, auto)` }}>
          <ol>
            {keys.map((key, index) => (
              <Step
                key={key}
                order={order}
                index={index}
                followers={arcs
                  .filter((arc) => arc.certain && arc.earlier === index)
                  .map(({ later }) => later)}
                chosen={index === chosen}
                near={isNear(index)}
                onChoose={() => setChosenKey(index === chosen ? undefined : key)}
              />
            ))}
          </ol>
          <Arcs arcs={arcs} chosen={chosen} />
        </div>
        {more}
      </div>
    </Section>
  );
}

export function PlanView({ plan: { value: plan, failure, isBehind } }: ViewProps): VNode {
  if (!plan) return <Waiting failure={failure} text="Working out an order…" />;
  if (plan.order.length === 0) {
    const title = seesEverything(plan) ? 'Nothing is left to merge' : 'No branch in sight';
    return <Empty icon="plan" title={title} text="Branches that have not landed appear here." />;
  }
  return (
    <>
      {Array.from(
        groupBy(plan.order, ({ target }) => target),
        ([target, order]) => (
          <Order key={target} order={order} isBehind={isBehind} />
        ),
      )}
      <p class="note">
        An arc joins two branches that collide. Choose a branch to pick out its own.{' '}
        <Prose text="A clean step is one that git merges, after a sync if it needs one, and `runi plan --try` also builds those." />
        {!plan.exact && ' The search was cut short, so an order with more clean steps may exist.'}
      </p>
    </>
  );
}
