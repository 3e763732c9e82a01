import { commandRoutes, consoleCommandRoutes } from './commands.js';

import { viewerRoute } from './console/viewer.js';
import { aboutRoutes } from './heat/about.js';
import { actionRoutes } from './heat/actions.js';
import { eventRoutes } from './heat/events.js';
import { abandonRoute } from './heat/handover.js';
import { previewRoutes } from './heat/previews.js';
import { resourceRoutes } from './heat/resources.js';
import { snapshotRoutes } from './heat/snapshots.js';
import { softwareConfigRoutes } from './heat/software-configs.js';
import { softwareDeploymentRoutes } from './heat/software-deployments.js';
import { stackChangeRoutes } from './heat/stack-changes.js';
import { stackContentRoutes } from './heat/stack-contents.js';
import { stackRoutes } from './heat/stacks.js';
import { typeTemplateRoutes } from './heat/type-templates.js';
import { typeRoutes } from './heat/types.js';
import { validateRoutes } from './heat/validate.js';
import { registryRoutes } from './registry.js';
import type { Route } from './route.js';

export const routes: readonly Route[] = [
  ...stackRoutes,
  ...stackChangeRoutes,
  ...stackContentRoutes,
  abandonRoute,
  ...previewRoutes,
  ...actionRoutes,
  ...snapshotRoutes,
  ...resourceRoutes,
  ...eventRoutes,
  ...validateRoutes,
  ...typeRoutes,
  ...typeTemplateRoutes,
  ...aboutRoutes,
  ...softwareConfigRoutes,
  ...softwareDeploymentRoutes,
  ...registryRoutes,
  ...commandRoutes,

  viewerRoute,
];

/** All that `convect console` serves. */
export const consoleRoutes: readonly Route[] = [...consoleCommandRoutes, viewerRoute];
