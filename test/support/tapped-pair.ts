import { onTestFinished } from 'vitest';
import { useLocalWorld } from './in-process.js';
import { Tap } from './tap.js';

/** Ana reaches the relay through a tap, and Bo directly. Each has a live session. */
export async function useTappedPair() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = await local.worker('ana', await relay.invite('ana', tap.url));
  const bo = await local.worker('bo', await relay.invite('bo'));
  return { relay, tap, ana, bo };
}
