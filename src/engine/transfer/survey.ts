// Chooses what an import takes, from all that the project has.

import type { Importable } from '../../plugin/index.js';
import { Refusal } from '../model/errors.js';
import type { Supervisor } from '../ownership/supervisor.js';
import type { Caller } from '../requests/caller.js';
import { managersOf } from './adoption.js';
import { type ImportedTemplate, idOf, templateFor } from './import-template.js';

/** A thing that another tool has on record. It has one of `physicalIds`. */
export interface Wanted {
  /** What that tool calls it. */
  readonly address: string;
  /** From which its resource's name is made. */
  readonly name: string;
  readonly type: string;
  readonly physicalIds: readonly string[];
}

/** With neither ids nor tags nor `exactly`, everything is chosen. */
export interface Selection {
  /** Take these and the links between them, but nothing that they depend on. */
  readonly exactly?: readonly Wanted[];
  readonly ids?: readonly string[];
  /** A thing with any of them is chosen. */
  readonly tags?: readonly string[];
  /** Take only what `ids` names, without what that depends on or is joined to. */
  readonly isAlone?: boolean;
  /** By physical id, the stack of another engine that manages it. */
  readonly managedElsewhere?: Readonly<Record<string, string>>;
}

export interface LeftOut {
  readonly kind: string;
  readonly id: string;
  readonly name: string;
  readonly reason: string;
}

export interface Survey extends ImportedTemplate {
  readonly leftOut: readonly LeftOut[];
}

async function listAll({ catalog }: Supervisor, { cloud }: Caller): Promise<Map<string, Importable>> {
  const lists = await Promise.all(
    catalog.importers.map(async (importer) => ((await cloud.hasService(importer.service)) ? importer.list(cloud) : [])),
  );
  return new Map(lists.flat().map((thing) => [idOf(thing), thing]));
}

/** Gives the wanted things their names in `all`, and their ids. */
function idsOfWanted(all: Map<string, Importable>, wanted: readonly Wanted[]): string[] {
  const byTypeAndId = new Map(Array.from(all, ([id, { type, physicalId }]) => [`${type} ${physicalId}`, id]));
  const missing: string[] = [];
  const ids = wanted.flatMap(({ address, name, type, physicalIds }) => {
    const [id] = physicalIds.flatMap((physicalId) => byTypeAndId.get(`${type} ${physicalId}`) ?? []);
    if (id === undefined) missing.push(address);
    else all.set(id, { ...(all.get(id) as Importable), name });
    return id ?? [];
  });
  if (missing.length === 0) return ids;
  const cause = ids.length === 0 ? 'is of another project or region, or is out of date' : 'is out of date';
  throw new Refusal('not-found', `The project does not have ${missing.join(', ')}, so that state ${cause}.`);
}

export async function survey(
  supervisor: Supervisor,
  caller: Caller,
  { ids: given = [], tags = [], exactly, managedElsewhere = {}, isAlone }: Selection,
): Promise<Survey> {
  const { store, catalog } = supervisor;
  const all = await listAll(supervisor, caller);
  const ids = exactly ? idsOfWanted(all, exactly) : given;
  const unknown = ids.filter((id) => !all.has(id));
  if (unknown.length > 0)
    throw new Refusal('not-found', `The project has nothing to import with the id ${unknown.join(' or ')}.`);

  const physicalIds = Array.from(all.values(), ({ physicalId }) => physicalId);
  const managers = new Map(Object.entries(managedElsewhere));
  for (const { physicalId, stackName } of await managersOf(store.project(caller.projectId), physicalIds))
    managers.set(physicalId, stackName);
  const absorbers = new Map(
    [...all.values()].flatMap((thing) => thing.absorbs?.map((id) => [id, thing] as const) ?? []),
  );
  const whole = (id: unknown): Importable | undefined => absorbers.get(String(id)) ?? all.get(String(id));
  function objection({ physicalId, madeBy = '', leftOut }: Importable): string | undefined {
    const manager = managers.get(physicalId) ?? managers.get(madeBy);
    return manager === undefined ? leftOut : `The stack ${manager} manages it.`;
  }
  for (const thing of ids.flatMap((id) => whole(id) ?? [])) {
    const reason = objection(thing);
    if (reason) throw new Refusal('invalid', `The ${thing.noun} ${thing.physicalId} cannot be imported. ${reason}`);
  }

  if (isAlone) {
    const named = ids.flatMap((id) => (absorbers.has(id) ? [] : (all.get(id) ?? [])));
    return { ...(await templateFor(catalog, caller.cloud, named, absorbers)), leftOut: [] };
  }

  const isAsked = (thing: Importable): boolean =>
    ids.length + tags.length === 0 && !exactly
      ? !thing.joins
      : Array.isArray(thing.tags) && thing.tags.some((tag) => tags.includes(tag));
  const reached = new Set([...ids, ...[...all.values()].filter(isAsked).map(idOf)].flatMap((id) => whole(id) ?? []));
  // A set's loop also visits what is added meanwhile.
  for (const thing of exactly ? [] : reached)
    for (const needed of objection(thing) ? [] : (thing.needs ?? []).flatMap((id) => whole(id) ?? []))
      reached.add(needed);
  const isTaken = (thing: Importable | undefined): boolean =>
    thing !== undefined && reached.has(thing) && !objection(thing);

  const chosen: Importable[] = [];
  const leftOut: LeftOut[] = [];
  for (const thing of all.values()) {
    const ends = exactly && reached.has(thing) ? undefined : thing.joins?.map(whole);
    if (!(ends ? ends.some(isTaken) : reached.has(thing))) continue;
    const reason =
      objection(thing) ?? (ends?.every(isTaken) === false ? 'It leads to something that is not imported.' : undefined);
    if (reason) leftOut.push({ kind: thing.noun, id: thing.physicalId, name: String(thing.name ?? ''), reason });
    else chosen.push(thing);
  }
  return { ...(await templateFor(catalog, caller.cloud, chosen, absorbers)), leftOut };
}
