import type { Plan } from '../../../shared/plan.js';
import type { Report } from '../../../shared/report.js';
import type { Answer } from '../data/use-answer.js';
import type { Scene } from '../data/use-live.js';
import type { Route } from '../rules/route.js';
import type { Compose } from '../ui/people.js';

export interface ViewProps {
  scene: Scene;
  route: Route;
  compose: Compose;
  /** Each is asked for only while its view is on show. */
  plan: Answer<Plan>;
  report: Answer<Report>;
}
