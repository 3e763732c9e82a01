import type { ResourceReport } from '../../app/index.js';

/** By the path of the resource that holds them. The root stack's are under the empty path. */
export type Members = ReadonlyMap<string, readonly ResourceReport[]>;

export const holderOf = ({ path, name }: ResourceReport): string => path.slice(0, -name.length - 1);

export function membersOf(resources: readonly ResourceReport[]): Members {
  const members = new Map<string, ResourceReport[]>();
  for (const resource of resources) {
    const holder = holderOf(resource);
    (members.get(holder) ?? members.set(holder, []).get(holder))?.push(resource);
  }
  return members;
}

/** Each comes after all that it needs. */
export function inOrder(resources: readonly ResourceReport[]): ResourceReport[] {
  const waiting = new Map(resources.map((resource) => [resource.path, { resource, needs: 0 }]));
  const usersOf = ({ required_by }: ResourceReport): { resource: ResourceReport; needs: number }[] =>
    required_by.flatMap((path) => waiting.get(path) ?? []);
  for (const resource of resources) for (const user of usersOf(resource)) user.needs++;
  const ordered = resources.filter(({ path }) => waiting.get(path)?.needs === 0);
  for (const resource of ordered)
    for (const user of usersOf(resource)) if (--user.needs === 0) ordered.push(user.resource);
  // In the middle of an update, old and new dependencies can form a circle.
  return [...ordered, ...resources.filter(({ path }) => waiting.get(path)?.needs !== 0)];
}
