import { useEffect, useState } from 'preact/hooks';
import { formatRoute, parseRoute, type Route } from '../rules/route.js';

function currentRoute(): Route {
  return parseRoute(location.search);
}

export function addressWith(change: Partial<Route>): string {
  return formatRoute({ ...currentRoute(), ...change });
}

/** `replaceState` is for changes that Back should not step through, such as typing. */
export function navigate(
  change: Partial<Route>,
  method: 'pushState' | 'replaceState' = 'pushState',
): void {
  const address = addressWith(change);
  if (address === location.search) return;
  history[method](null, '', address);
  dispatchEvent(new PopStateEvent('popstate'));
  // A finding opens over the list, which keeps its place.
  if (method === 'pushState' && !('finding' in change)) scrollTo(0, 0);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener('popstate', update);
    update();
    return () => removeEventListener('popstate', update);
  }, []);
  return route;
}
