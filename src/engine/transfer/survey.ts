// Chooses what an import takes, from all that the project has.

import type { Importable } from '../../plugin/index.js';
import { Refusal } from '../model/errors.js';
import type { Supervisor } from '../ownership/supervisor.js';
import type { Caller } from '../requests/caller.js';
import { managersOf } from './adoption.js';
import { impliedOrder } from './import-order.js';
import { type ImportedTemplate, idOf, templateFor } from './import-template.js';
import { listImportables } from './listing.js';

/** A thing that another tool has on record. It has one of `ids`. */
export interface Wanted {
  /** What that tool calls it. */
  readonly address: string;
  readonly type: string;
  readonly ids: readonly string[];
  /** Its owner, if that tool has recorded it. */
  readonly projectId?: string;
}

/** With neither ids nor tags nor `exactly`, everything is chosen. */
export interface Selection {
  /** Take these and the links between them, but nothing that they depend on. */
  readonly exactly?: readonly Wanted[];
  /** With `exactly`: more that the importers should know to be claimed, beside the ids of those things. */
  readonly claims?: readonly string[];
  /** By id, names to try for things that become parameters. */
  readonly names?: Readonly<Record<string, string>>;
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

/** What a caller needs to know of a resource in order to rewrite the template. */
export interface Relations {
  /** That of the wanted thing which it is. */
  readonly address?: string;
  readonly noun: string;
  /** Its physical id is that of something else. */
  readonly sharesId: boolean;
  /** The resources that it must follow, although it does not refer to them. */
  readonly after: readonly string[];
  readonly notices: readonly string[];
}

export interface Survey extends ImportedTemplate {
  readonly leftOut: readonly LeftOut[];
  /** By name in the template. */
  readonly relations: Readonly<Record<string, Relations>>;
}

/** By id in `all`, the address of each wanted thing. */
function addressesOf(all: Map<string, Importable>, wanted: readonly Wanted[], projectId: string): Map<string, string> {
  const byTypeAndId = new Map(
    [...all].flatMap(([id, { type, physicalId }]) => [physicalId, id].map((each) => [`${type} ${each}`, id])),
  );
  const addresses = new Map<string, string>();
  const missing: Wanted[] = [];
  for (const each of wanted) {
    const [id] = each.ids.flatMap((given) => byTypeAndId.get(`${each.type} ${given}`) ?? []);
    if (id === undefined) missing.push(each);
    else addresses.set(id, each.address);
  }
  if (missing.length === 0) return addresses;
  const foreign = missing.find((each) => each.projectId && each.projectId !== projectId);
  if (foreign)
    throw new Refusal(
      'not-found',
      `That state is of another project: ${foreign.address} belongs to ${foreign.projectId}, and this login is for ${projectId}.`,
    );
  const cause = addresses.size === 0 ? 'is of another project or region, or is out of date' : 'is out of date';
  const listed = missing.map(({ address }) => address).join(', ');
  throw new Refusal('not-found', `The project does not have ${listed}, so that state ${cause}.`);
}

export async function survey(
  { store, catalog }: Supervisor,
  caller: Caller,
  { ids: given = [], tags = [], exactly, claims = [], names = {}, managedElsewhere = {}, isAlone }: Selection,
): Promise<Survey> {
  const claimed = new Set([...claims, ...(exactly?.flatMap((each) => each.ids) ?? [])]);
  const types = exactly && new Set(exactly.map(({ type }) => type));
  const { things: all, forbidden } = await listImportables(catalog, caller.cloud, claimed, types);
  const addresses = addressesOf(all, exactly ?? [], caller.projectId);
  const ids = exactly ? [...addresses.keys()] : given;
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

  async function written(chosen: readonly Importable[], leftOut: readonly LeftOut[]): Promise<Survey> {
    const nameOf = (id: string): unknown => all.get(id)?.name ?? names[id];
    const imported = await templateFor(catalog, caller.cloud, chosen, absorbers, nameOf);
    const order = impliedOrder(catalog, imported.template.resources);
    const relations = Array.from(imported.things, ([name, thing]): [string, Relations] => [
      name,
      {
        address: addresses.get(idOf(thing)),
        noun: thing.noun,
        sharesId: catalog.types.get(thing.type)?.handlers.handover?.sharesId ?? false,
        after: order.get(name) ?? [],
        notices: thing.notices ?? [],
      },
    ]);
    return { ...imported, leftOut, relations: Object.fromEntries(relations) };
  }

  if (isAlone)
    return written(
      ids.flatMap((id) => (absorbers.has(id) ? [] : (all.get(id) ?? []))),
      [],
    );

  const isAsked = (thing: Importable): boolean =>
    ids.length + tags.length === 0 && !exactly
      ? !thing.joins
      : Array.isArray(thing.tags) && thing.tags.some((tag) => tags.includes(tag));
  const reached = new Set([...ids, ...[...all.values()].filter(isAsked).map(idOf)].flatMap((id) => whole(id) ?? []));
  const parts = new Map<unknown, Importable[]>();
  for (const thing of all.values())
    if (thing.partOf) parts.set(thing.partOf, [...(parts.get(thing.partOf) ?? []), thing]);
  // A set's loop also visits what is added meanwhile.
  for (const thing of exactly ? [] : reached) {
    if (objection(thing)) continue;
    for (const needed of (thing.needs ?? []).flatMap((id) => whole(id) ?? [])) reached.add(needed);
    for (const part of parts.get(idOf(thing)) ?? []) reached.add(part);
  }
  const isTaken = (thing: Importable | undefined): boolean =>
    thing !== undefined && reached.has(thing) && !objection(thing);

  const chosen: Importable[] = [];
  const leftOut = forbidden.map((kind) => ({ kind, id: '*', name: '', reason: 'This user may not list them.' }));
  for (const thing of all.values()) {
    const ends = exactly && reached.has(thing) ? undefined : thing.joins?.map(whole);
    if (!(ends ? ends.some(isTaken) : reached.has(thing))) continue;
    const reason =
      objection(thing) ?? (ends?.every(isTaken) === false ? 'It leads to something that is not imported.' : undefined);
    if (reason) leftOut.push({ kind: thing.noun, id: thing.physicalId, name: String(thing.name ?? ''), reason });
    else chosen.push(thing);
  }
  return written(chosen, leftOut);
}
