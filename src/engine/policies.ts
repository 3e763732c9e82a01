// Shows a plan to the operator's policies.
import type { PlannedResource, PolicyContext } from '../plugin/index.js';
import type { Place, Problem } from '../template/index.js';
import type { Catalog } from './catalog.js';
import { placeOfMember } from './layout.js';
import { Plan } from './plan.js';
import type { PlanItem, PlannedStack } from './plan-item.js';
import { plainProperties } from './resource-state.js';
import { safeReason } from './secrets.js';

type Placed = Map<PlannedResource, { readonly item: PlanItem; readonly place: Place }>;

/** What the template no longer holds is placed at what holds it. */
function collect(
  catalog: Catalog,
  { layout, items }: PlannedStack,
  above: string,
  holder: Place,
  placed: Placed,
): Placed {
  for (const item of items) {
    const definition = layout?.template.resources.get(item.name);
    const place = layout && definition ? placeOfMember(layout.template, definition, 'type') : holder;
    const { resolvedType: type, action, deferred = false } = item;
    const path = above + item.name;
    const properties = plainProperties(item.values);
    const wrapped = catalog.types.get(type)?.handlers.wrapped?.(properties);
    placed.set({ path, type, action, deferred, properties, ...wrapped }, { item, place });
    if (item.nested) collect(catalog, item.nested, `${path}/`, place, placed);
  }
  return placed;
}

export async function judged(
  plan: Plan,
  catalog: Catalog,
  about: Pick<PolicyContext, 'stack' | 'user' | 'cloud'>,
): Promise<Plan> {
  const { policies } = catalog;
  if (policies.length === 0) return plan;
  const top: Place = { file: plan.goal.bundle.template, path: [] };
  const placed = collect(catalog, plan.root, '', top, new Map());
  const refusals: Problem[] = [];
  for (const { policy, judge } of policies) {
    await judge({
      ...about,
      resources: [...placed.keys()],
      refuse(text, resource) {
        const found = resource && placed.get(resource);
        const reason = safeReason(text, found?.item.values ?? null);
        const message = `The policy "${policy}" refuses ${resource?.path ?? 'this plan'}: ${reason}`;
        refusals.push({ severity: 'error', ...(found?.place ?? top), message });
      },
    });
  }
  return new Plan(plan.program, plan.root, [...plan.problems, ...refusals]);
}
