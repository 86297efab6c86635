/** What the browser keeps for the page's address, and so must be carried to the next one. */

export const THEME_ITEM = 'runi-theme';
export const DRAFTS_ITEM = 'runi-drafts';

const STORAGE_OF = { [THEME_ITEM]: localStorage, [DRAFTS_ITEM]: sessionStorage };

export function packStored(into: URLSearchParams): void {
  for (const [item, storage] of Object.entries(STORAGE_OF)) {
    const value = storage.getItem(item);
    if (value) into.set(item, value);
  }
}

export function unpackStored(from: URLSearchParams): void {
  for (const [item, storage] of Object.entries(STORAGE_OF)) {
    const value = from.get(item);
    if (value) storage.setItem(item, value);
  }
}
