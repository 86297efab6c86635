import { LRUCache } from 'lru-cache';

const MAX_PATHS = 25_000;

/** Answers about paths that each cost a git process, so all unknown ones are asked at once. */
export class PathCache<Answer> {
  // Given `max`, it would allocate for every entry up front.
  private readonly known = new LRUCache<string, { answer: Answer | undefined }>({
    maxSize: MAX_PATHS,
    sizeCalculation: () => 1,
  });

  constructor(private readonly ask: (paths: string[]) => Promise<ReadonlyMap<string, Answer>>) {}

  async read(paths: string[]): Promise<ReadonlyMap<string, Answer | undefined>> {
    const answers = new Map(paths.map((path) => [path, this.known.get(path)?.answer]));
    const unknown = paths.filter((path) => !this.known.has(path));
    if (unknown.length === 0) return answers;
    const fresh = await this.ask(unknown);
    for (const path of unknown) {
      answers.set(path, fresh.get(path));
      this.known.set(path, { answer: fresh.get(path) });
    }
    return answers;
  }
}
