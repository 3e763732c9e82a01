// Places resources in templates: a module becomes a nested template, and `count` or `for_each` a group.
// Terraform lets modules, and the instances of one block, depend on each other in circles. Stacks do not, so such a
// module or group is dissolved into the template above it.
import type { Step } from './address.js';
import { Names, type Resource, targetsIn } from './draft.js';

/** One entry of a template's `resources`. */
export interface Unit {
  name: string;
  /** What to add to `dissolved` to be rid of it. A plain resource has none. */
  readonly address?: string;
  readonly noun: string;
  readonly kind: 'single' | 'counted' | 'keyed';
  /** By key. A single unit has one, under the empty key. */
  readonly members: Map<string, Resource | Scope>;
  /** The units that it refers to, and those in `dependsOn`. */
  readonly needs: Set<Unit>;
  readonly dependsOn: Set<Unit>;
}

/** One nested stack, or the root. */
export class Scope {
  readonly units = new Map<string, Unit>();

  constructor(readonly parent?: Scope) {}
}

/** One level of the way from the root to a resource. */
export interface Stop {
  readonly scope: Scope;
  readonly unit: Unit;
  readonly key: string;
}

export interface Layout {
  readonly root: Scope;
  readonly routes: ReadonlyMap<Resource, readonly Stop[]>;
}

/** The layout must be made again without these modules or groups. */
export class MustDissolve extends Error {
  constructor(readonly addresses: readonly string[]) {
    super(`${addresses.join(', ')} cannot be nested.`);
  }
}

/** By block, the keys of its instances. */
function keysByBlock(resources: readonly Resource[]): Map<string, Set<Step['key']>> {
  const keys = new Map<string, Set<Step['key']>>();
  for (const { block, key } of resources.flatMap(({ steps }) => steps))
    keys.set(block, (keys.get(block) ?? new Set()).add(key));
  return keys;
}

function place(resources: readonly Resource[], dissolved: ReadonlySet<string>): Layout & { scopes: Scope[] } {
  const root = new Scope();
  const scopes = [root];
  const memberKeys = new Map(
    Array.from(keysByBlock(resources), ([block, keys]) => {
      const names = new Names();
      return [block, new Map(Array.from(keys, (key) => [key, key === undefined ? '' : names.take(key)]))];
    }),
  );
  const routes = resources.map((resource) => {
    const route: Stop[] = [];
    let [scope, prefix] = [root, ''];
    for (const step of resource.steps) {
      const isModule = step !== resource.steps.at(-1);
      const keys = memberKeys.get(step.block) as Map<Step['key'], string>;
      // A count of one is how Terraform makes something conditional.
      const key = keys.size === 1 && step.key === 0 ? '' : (keys.get(step.key) as string);
      const isGroup = key !== '' && !dissolved.has(`${step.block}[*]`);
      const name = `${prefix}${step.name}${key && !isGroup ? `_${key}` : ''}`;
      prefix = isModule && !isGroup && dissolved.has(step.address) ? `${name}_` : '';
      if (prefix) continue;

      const id = isGroup ? `${step.block}[*]` : step.address;
      const unit = scope.units.get(id) ?? {
        name,
        address: isGroup || isModule ? id : undefined,
        noun: isModule ? 'module' : resource.noun,
        kind: isGroup ? (typeof step.key === 'number' ? 'counted' : 'keyed') : 'single',
        members: new Map(),
        needs: new Set(),
        dependsOn: new Set(),
      };
      scope.units.set(id, unit);
      const stop = { scope, unit, key: isGroup ? key : '' };
      route.push(stop);
      if (!unit.members.has(stop.key)) {
        const member = isModule ? new Scope(scope) : resource;
        unit.members.set(stop.key, member);
        if (member instanceof Scope) scopes.push(member);
      }
      if (isModule) scope = unit.members.get(stop.key) as Scope;
    }
    return [resource, route] as const;
  });
  return { root, routes: new Map(routes), scopes };
}

/** Terraform's names need to differ only within a type, so namesakes get their nouns. */
function nameUnits({ units }: Scope): void {
  const counts = new Map<string, number>();
  for (const { name } of units.values()) counts.set(name, (counts.get(name) ?? 0) + 1);
  const names = new Names();
  for (const unit of units.values())
    unit.name = names.take(counts.get(unit.name) === 1 ? unit.name : `${unit.name}_${unit.noun}`);
}

/** The units on a way from one to the other, or nothing if there is none. */
function wayBetween(from: Unit, to: Unit): Unit[] | undefined {
  const cameFrom = new Map<Unit, Unit | undefined>([[from, undefined]]);
  for (const unit of cameFrom.keys()) {
    if (unit === to) break;
    for (const next of unit.needs) if (!cameFrom.has(next)) cameFrom.set(next, unit);
  }
  if (!cameFrom.has(to)) return undefined;
  const way: Unit[] = [];
  for (let unit: Unit | undefined = to; unit; unit = cameFrom.get(unit)) way.push(unit);
  return way;
}

function connect({ routes }: Layout): void {
  const dissolving = new Set<string>();
  const ordered: [Unit, Unit][] = [];
  function join(from: Resource, to: Resource, strength: 'reference' | 'needed' | 'wished'): void {
    const [own, theirs] = [routes.get(from) ?? [], routes.get(to) ?? []];
    const depth = own.findIndex(({ unit, key }, at) => unit !== theirs[at]?.unit || key !== theirs[at]?.key);
    const [unit, other] = [own[depth]?.unit, theirs[depth]?.unit];
    if (!unit || !other || unit.needs.has(other)) return;
    const circle = wayBetween(other, unit);
    if (circle) {
      const nested = circle.find(({ kind }) => kind !== 'single') ?? circle.find(({ address }) => address);
      if (nested?.address && strength !== 'wished') dissolving.add(nested.address);
      return;
    }
    unit.needs.add(other);
    if (strength !== 'reference') ordered.push([unit, other]);
  }
  for (const from of routes.keys()) for (const to of targetsIn(from.properties)) join(from, to, 'reference');
  for (const from of routes.keys()) for (const to of from.after) join(from, to, 'needed');
  if (dissolving.size > 0) throw new MustDissolve([...dissolving]);
  for (const from of routes.keys()) for (const to of from.earlier) join(from, to, 'wished');

  for (const [unit, other] of ordered) {
    unit.needs.delete(other);
    if (wayBetween(unit, other)) continue;
    unit.needs.add(other);
    unit.dependsOn.add(other);
  }
}

/** A scope's units, each after those that it needs, and otherwise as they came. */
export function inReadingOrder({ units }: Scope): Unit[] {
  const [ordered, seen] = [[] as Unit[], new Set<Unit>()];
  const open = [{ unit: undefined as Unit | undefined, rest: [...units.values()].reverse() }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const unit = top.rest.pop();
    if (!unit) ordered.push(...[open.pop()?.unit ?? []].flat());
    else if (!seen.has(unit)) {
      seen.add(unit);
      open.push({ unit, rest: [...unit.needs].reverse() });
    }
  }
  return ordered;
}

export function layOut(resources: readonly Resource[], dissolved: ReadonlySet<string>): Layout {
  const layout = place(resources, dissolved);
  for (const scope of layout.scopes) nameUnits(scope);
  connect(layout);
  return layout;
}
