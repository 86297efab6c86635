export interface Measure {
  label: string;
  value: number;
  unit: string;
}

/** One result, beside a baseline from the same run. */
export interface Figure extends Measure {
  baseline?: Measure;
  target?: { text: string; met: boolean };
}

export function percentile(samples: number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))] ?? Number.NaN;
}

export function median(samples: number[]): number {
  return percentile(samples, 0.5);
}

export function against(measure: Measure, baseline: Measure, most: number): Figure {
  const met = measure.value <= most * baseline.value;
  return { ...measure, baseline, target: { text: `at most ${most} ×`, met } };
}

/** How long `work` takes, in milliseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

function amount({ value, unit }: Measure): string {
  const digits = value >= 100 ? value.toFixed(0) : Number(value.toPrecision(3)).toString();
  return `${digits} ${unit}`.trim();
}

export function formatFigure(figure: Figure): string {
  const { baseline, target } = figure;
  const lines = [`${figure.label}: ${amount(figure)}`];
  if (baseline) {
    const ratio = (figure.value / baseline.value).toFixed(2);
    lines.push(`    ${ratio} × ${baseline.label} (${amount(baseline)})`);
  }
  if (target) lines.push(`    target ${target.text}: ${target.met ? 'met' : 'MISSED'}`);
  return lines.join('\n');
}
