import type { Detector } from './detector.js';
import { lines } from './lines.js';
import { names } from './names.js';
import { numbers, versions } from './numbers.js';
import { parents } from './parents.js';
import { spellings } from './spellings.js';
import { tree } from './tree.js';

export const DETECTORS: readonly Detector[] = [
  lines,
  tree,
  spellings,
  numbers,
  parents,
  versions,
  names,
];
