import type { AttributeCache } from '../git/attributes.js';
import type { Checkout } from '../git/checkout.js';
import type { Differ } from '../git/diff.js';

/** What reading a checkout's changes takes. */
export interface Readers {
  checkout: Checkout;
  differ: Differ;
  attributes: AttributeCache;
}
