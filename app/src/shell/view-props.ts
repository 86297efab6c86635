import type { Scene } from '../data/use-live.js';
import type { Route } from '../rules/route.js';
import type { Compose } from '../ui/people.js';

export interface ViewProps {
  scene: Scene;
  route: Route;
  compose: Compose;
}
