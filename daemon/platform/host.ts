import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import type { Home } from '../../shared/node/home.js';

/**
 * Differs for a copy of the home: a copied folder has another inode, and a container or a cloned
 * machine another name. On macOS the name follows the network, and so says nothing.
 */
export function fingerprintOf(home: Home, platform: NodeJS.Platform = process.platform): string {
  const inode = statSync(home.root, { bigint: true, throwIfNoEntry: false })?.ino;
  return `${inode} ${platform === 'darwin' ? '' : hostname()}`;
}
