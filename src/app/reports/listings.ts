// Reads a root stack's resources and events as reports, with secret ids masked.
import { listEvents, listResources, MAX_NESTING, TimeSlicer } from '../../engine/index.js';
import type { EventFilter, StackSummary } from '../../store/index.js';
import type { Services } from '../command.js';
import { subjectOfEvent, subjectOfResource, withMaskedIds } from '../secrets/echoes.js';
import { type EventReport, eventReport, type ResourceReport, statusOf } from './reports.js';

export async function resourceReports(services: Services, root: StackSummary): Promise<ResourceReport[]> {
  const listed = await listResources(services.store, root, MAX_NESTING);
  const masked = await withMaskedIds(services, root.id, listed, subjectOfResource);
  return new TimeSlicer(root.projectId).map(masked, (resource) => ({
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
export async function eventReports(
  services: Services,
  root: StackSummary,
  filter: EventFilter,
): Promise<EventReport[]> {
  const found = await listEvents(services.store, root, filter);
  if (!filter.ascending) found.reverse();
  // A nested stack's own events repeat those of the resource that holds it.
  const events = found.filter(({ resourceName, stackId }) => resourceName !== null || stackId === root.id);
  const places = await services.store.tree(root.id).stacks.placesOf(new Set(events.map(({ stackId }) => stackId)));
  function prefixOf(stackId: string): string {
    const { parentId, parentResource } = places.get(stackId) ?? {};
    return parentId ? `${prefixOf(parentId)}${parentResource}/` : '';
  }
  const masked = await withMaskedIds(services, root.id, events, subjectOfEvent);
  return new TimeSlicer(root.projectId).map(masked, (event) =>
    eventReport(event, prefixOf(event.stackId) + (event.resourceName ?? '')),
  );
}
