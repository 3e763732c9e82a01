// The order that types add by themselves, such as a port after its network's subnets.
import { useMemo } from 'preact/hooks';
import type { ResourceReport, ResultOf } from '../../app/index.js';
import { type Remote, useRemote } from '../remote.js';
import { call } from '../service.js';
import type { StackView } from '../stack/view.js';
import { MAX_LAYERED } from './layout.js';
import { membersOf } from './model.js';

type Pair = readonly [earlier: string, later: string];

async function pairsInside(stack: string, holder: string): Promise<Pair[]> {
  const orders: ResultOf<'order'> = await call('order', { stack, resource: holder });
  const pathOf = (name: string): string => (holder ? `${holder}/${name}` : name);
  return orders.flatMap(({ earlier, later }) =>
    earlier.flatMap((first) => later.map((second): Pair => [pathOf(first), pathOf(second)])),
  );
}

function leadsTo(users: ReadonlyMap<string, ReadonlySet<string>>, [from, to]: Pair): boolean {
  const reached = new Set([from]);
  for (const path of reached) for (const user of users.get(path) ?? []) reached.add(user);
  return reached.has(to);
}

/** Adds the pairs to `required_by`, but for those that follow from other arrows. */
function withPairs(resources: readonly ResourceReport[], pairs: readonly Pair[]): readonly ResourceReport[] {
  if (pairs.length === 0) return resources;
  const users = new Map(resources.map(({ path, required_by }) => [path, new Set(required_by)]));
  const added = pairs.filter(([from, to]) => users.has(to) && !users.get(from)?.has(to) && users.get(from)?.add(to));
  for (const pair of added) {
    const [from, to] = pair;
    users.get(from)?.delete(to);
    if (!leadsTo(users, pair)) users.get(from)?.add(to);
  }
  return resources.map((resource) => ({ ...resource, required_by: [...(users.get(resource.path) ?? [])] }));
}

/** The stack's resources with the implicit order among their dependencies, in the levels that are open and small. */
export function useImplicitOrder(
  { stack, resources }: StackView,
  open: ReadonlySet<string>,
): { ordered: readonly ResourceReport[]; error?: Remote<unknown>['error'] } {
  const members = useMemo(() => membersOf(resources), [resources]);
  const sizeOf = (holder: string): number => members.get(holder)?.length ?? 0;
  const holders = ['', ...open].filter((holder) => sizeOf(holder) > 1 && sizeOf(holder) <= MAX_LAYERED.nodes);
  const { data, error } = useRemote(
    stack.id,
    async () => (await Promise.all(holders.map((holder) => pairsInside(stack.id, holder)))).flat(),
    { revision: `${stack.operation} ${stack.status} ${holders.map((holder) => `${holder} ${sizeOf(holder)}`)}` },
  );
  return { ordered: useMemo(() => withPairs(resources, data ?? []), [resources, data]), error };
}
