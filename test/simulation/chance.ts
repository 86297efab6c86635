import { createHash } from 'node:crypto';

/** Everything random in a run comes from here, so a seed replays it exactly. */
export class Chance {
  private state: number;
  private secrets = 0;

  constructor(private readonly seed: number) {
    this.state = createHash('sha256').update(String(seed)).digest().readUInt32LE() || 1;
  }

  /** xorshift32, in [0, 1). */
  readonly next = (): number => {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  };

  readonly hex = (bytes: number): string =>
    createHash('shake256', { outputLength: bytes })
      .update(`${this.seed} ${this.secrets++}`)
      .digest('hex');

  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  happens(probability: number): boolean {
    return this.next() < probability;
  }
}
