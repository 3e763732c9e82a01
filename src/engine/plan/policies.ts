// Shows a plan to the operator's policies.

import type { PlannedResource, PolicyContext } from '../../plugin/index.js';
import type { Place, Problem } from '../../template/index.js';
import { plainProperties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import type { Catalog } from '../types/catalog.js';
import type { Plan } from './plan.js';
import type { PlacedItem } from './plan-item.js';

export async function judged(
  plan: Plan,
  catalog: Catalog,
  about: Pick<PolicyContext, 'stack' | 'user' | 'cloud'>,
): Promise<Plan> {
  const { policies } = catalog;
  if (policies.length === 0) return plan;

  const shown = new Map<PlannedResource, PlacedItem>();
  for (const placed of plan.items()) {
    const { resolvedType: type, action, deferred = false, values } = placed.item;
    const properties = plainProperties(values);
    const wrapped = catalog.types.get(type)?.handlers.wrapped?.(properties);
    shown.set({ path: placed.path, type, action, deferred, properties, ...wrapped }, placed);
  }

  const top: Place = { file: plan.goal.bundle.template, path: [] };
  const refusals: Problem[] = [];
  for (const { policy, judge } of policies) {
    await judge({
      ...about,
      resources: [...shown.keys()],
      refuse(text, resource) {
        const found = resource && shown.get(resource);
        const reason = safeReason(text, found?.item.values ?? null);
        const message = `The policy "${policy}" refuses ${resource?.path ?? 'this plan'}: ${reason}`;
        refusals.push({ severity: 'error', ...(found?.place ?? top), message });
      },
    });
  }
  return plan.withProblems(refusals);
}
