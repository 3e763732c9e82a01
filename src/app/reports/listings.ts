// Reads a root stack's resources and events as reports, with secret ids masked.
import { listResources, MAX_NESTING } from '../../engine/index.js';
import type { EventFilter, StackSummary } from '../../store/index.js';
import type { Services } from '../command.js';
import { subjectOfEvent, subjectOfResource, withMaskedIds } from '../secrets/echoes.js';
import { type EventReport, eventReport, type ResourceReport, statusOf } from './reports.js';

export async function resourceReports(services: Services, root: StackSummary): Promise<ResourceReport[]> {
  const listed = await listResources(services.store, root, MAX_NESTING);
  return (await withMaskedIds(services, root.id, listed, subjectOfResource)).map((resource) => ({
    path: resource.path.join('/'),
    name: resource.name,
    type: resource.type,
    status: statusOf(resource),
    reason: resource.reason,
    physical_id: resource.physicalId,
    required_by: resource.requiredBy.map((sibling) => [...resource.path.slice(0, -1), sibling].join('/')),
  }));
}

/** Oldest first, whichever end the filter takes them from. */
export async function eventReports(services: Services, rootId: string, filter: EventFilter): Promise<EventReport[]> {
  const records = services.store.tree(rootId);
  const found = await records.events(filter);
  if (!filter.ascending) found.reverse();
  // A nested stack's own events repeat those of the resource that holds it.
  const events = found.filter(({ resourceName, stackId }) => resourceName !== null || stackId === rootId);
  const prefixes = new Map([[rootId, '']]);
  async function prefixOf(stackId: string): Promise<string> {
    if (!prefixes.has(stackId)) {
      const stack = await records.stacks.get(stackId);
      prefixes.set(stackId, `${await prefixOf(stack?.parentId ?? rootId)}${stack?.parentResource}/`);
    }
    return prefixes.get(stackId) ?? '';
  }
  const reports: EventReport[] = [];
  for (const event of await withMaskedIds(services, rootId, events, subjectOfEvent))
    reports.push(eventReport(event, (await prefixOf(event.stackId)) + (event.resourceName ?? '')));
  return reports;
}
