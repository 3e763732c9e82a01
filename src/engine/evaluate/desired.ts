// From a resource's definition to what it should be: evaluate, translate old names, check, and resolve names to ids.

import {
  type CheckContext,
  type Expectation,
  FILES,
  FOUND,
  GIVE_GUEST_ADDRESS,
  LookupFailed,
  NO_GUEST_ADDRESS,
  type OtherStacks,
} from '../../plugin/index.js';
import {
  conformProperties,
  type Expression,
  evaluate,
  fromPlain,
  hasUnknown,
  INHERITED_TAG,
  isMap,
  isUnknown,
  mapMembers,
  type Path,
  type Place,
  type PropertyLookup,
  type Report,
  type Scope,
  Secret,
  secret,
  setPath,
  type Template,
  UNKNOWN,
  type Unknown,
  unwrap,
  type Value,
  type ValueMap,
  within,
} from '../../template/index.js';
import { REFUSED_CHANGE } from '../model/errors.js';
import { isPinnedFile } from '../model/goal.js';
import type { Restored } from '../model/instance.js';
import { type DeletionPolicy, NO_VALUES } from '../model/instance.js';
import { type Layout, placeOfMember } from '../model/layout.js';
import { excessOf } from '../model/limits.js';
import type { Properties } from '../model/properties.js';
import { plainProperties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import type { ResolvedType } from '../types/resolve-type.js';
import { charge } from './charge.js';
import { readCreationPolicy } from './creation-policy.js';
import type { Entry } from './entry.js';
import type { Evaluator } from './evaluator.js';
import { guestsCanReport } from './guest-access.js';
import { nameKey } from './names.js';
import { withPassedSecrets } from './passed-secrets.js';

export interface Desired {
  readonly type: ResolvedType;
  readonly values: ValueMap;
  /** The properties as the template gives them, before defaults are filled in. */
  readonly written: Value;
  readonly lookups: readonly PropertyLookup[];
  /** The ids that the look-ups gave. */
  readonly names?: Record<string, string>;
  readonly metadata: Value;
  readonly updatePolicy: ValueMap;
  readonly creationPolicy?: Expectation;
  readonly deletionPolicy: DeletionPolicy;
  readonly externalId: string | Unknown | undefined;
  /** Set if some of `values` come from a snapshot. */
  readonly restored?: Restored;
  /** Where the properties are written. */
  readonly place: Place;
}

/** The code of a problem that is in another service's words. */
export const RELAYED = 'relayed';

const POLICIES: Record<string, DeletionPolicy> = { delete: 'Delete', retain: 'Retain', snapshot: 'Snapshot' };

/** A secret map as a map of secrets. */
function opened(value: Value): Value {
  return value instanceof Secret && isMap(unwrap(value)) ? mapMembers(unwrap(value), secret) : value;
}

function providerValues(given: Value, { template }: ResolvedType): ValueMap {
  if (isMap(given)) return given;
  return isUnknown(given)
    ? new Map(Array.from(template?.parameters.keys() ?? [], (name) => [name, UNKNOWN]))
    : NO_VALUES;
}

function withInherited(values: ValueMap, { parameters }: Template, scope: Scope): ValueMap {
  const inherited = [...parameters.values()]
    .filter(({ name, tags }) => tags.includes(INHERITED_TAG) && scope.parameters.has(name))
    .map(({ name }) => [name, scope.parameters.get(name) ?? null] as const);
  return inherited.length > 0 ? new Map([...inherited, ...values]) : values;
}

/** Evaluates a resource's definition. Call it inside `Fetcher.settle`. */
export function draft(
  evaluator: Evaluator,
  { layout, scope }: { readonly layout: Layout; readonly scope: Scope },
  { definition }: Entry,
  type: ResolvedType,
  report: Report,
): Desired {
  const { handlers, schemas, policySchemas } = type.known;
  const placeOf = (member: string): Place => placeOfMember(scope.template, definition, member);
  const fail = (member: string, message: string): Unknown => {
    report({ severity: 'error', ...placeOf(member), message });
    return UNKNOWN;
  };
  function mapOf(member: string, expression: Expression | undefined): Value {
    if (!expression) return null;
    const value = opened(evaluate(expression, scope, report));
    const excess = excessOf(value, evaluator.maxResourceBytes);
    if (excess) return fail(member, `The value of "${member}" is ${excess}.`);
    if (!charge(scope, [definition.name, member], value, definition.place, report)) return UNKNOWN;
    return value === null || isMap(value) || isUnknown(value) ? value : fail(member, `"${member}" must be a map.`);
  }

  const external = definition.externalId && unwrap(evaluate(definition.externalId, scope, report));
  const externalId =
    external === null || external === undefined
      ? undefined
      : typeof external === 'string' || isUnknown(external)
        ? external
        : fail('external_id', '"external_id" must be text.');

  const place = placeOf('properties');
  const written = handlers.open ? null : mapOf('properties', definition.properties);
  let values: ValueMap;
  let lookups: readonly PropertyLookup[] = [];
  if (type.template) {
    values = withInherited(providerValues(written, type), type.template, scope);
  } else {
    const given = isMap(written) ? (handlers.translate?.(written) ?? written) : (written ?? NO_VALUES);
    // What is external is only read, so its properties need not be complete.
    const options = {
      place,
      report: externalId === undefined ? report : () => {},
      description: definition.description,
    };
    ({ values, lookups } = conformProperties(schemas, given, options));

    if (externalId !== undefined)
      [values, lookups] = [new Map([...values].filter(([, value]) => !hasUnknown(value))), []];
  }

  const policy = mapOf('update_policy', definition.updatePolicy);
  const updatePolicy =
    policy !== null && policySchemas
      ? conformProperties(policySchemas, policy, { place: placeOf('update_policy'), report }).values
      : isMap(policy)
        ? policy
        : NO_VALUES;

  const policyName = definition.deletionPolicy
    ? (unwrap(evaluate(definition.deletionPolicy, scope, report)) ?? 'Delete')
    : 'Delete';
  const deletionPolicy = typeof policyName === 'string' ? POLICIES[policyName.toLowerCase()] : undefined;
  if (!deletionPolicy && !isUnknown(policyName))
    fail('deletion_policy', 'The deletion policy must be Delete, Retain or Snapshot.');
  if (deletionPolicy === 'Snapshot' && !handlers.snapshot && !handlers.open) {
    fail(
      'deletion_policy',
      `${definition.type} cannot be snapshotted, so it cannot have the deletion policy Snapshot.`,
    );
  }

  const metadata = mapOf('metadata', definition.metadata);
  const creation = mapOf('CreationPolicy', definition.creationPolicy);
  return {
    type,
    values: withPassedSecrets(evaluator.catalog, layout, definition.name, type, values),
    written,
    lookups,
    metadata,
    updatePolicy,
    creationPolicy: creation === null ? undefined : readCreationPolicy(creation, placeOf('CreationPolicy'), report),
    deletionPolicy: deletionPolicy ?? 'Delete',
    externalId,
    place,
  };
}

/**
 * Puts ids in place of names. A name in `remembered` keeps the id that it had, so that uploading a new image under an
 * old name rebuilds nothing.
 */
export async function withIds(
  evaluator: Evaluator,
  desired: Desired,
  remembered: Readonly<Record<string, string>> | undefined,
  report: Report,
): Promise<Desired> {
  if (desired.lookups.length === 0) return desired;
  const ids = await Promise.all(
    desired.lookups.map((lookup) => remembered?.[nameKey(lookup)] ?? evaluator.names.resolve(lookup, report)),
  );
  const names: Record<string, string> = {};
  let values: Value = desired.values;
  desired.lookups.forEach((lookup, index) => {
    const id = ids[index] ?? UNKNOWN;
    if (!isUnknown(id) && !lookup.secret) names[nameKey(lookup)] = id;
    if (lookup.replace) values = setPath(values, lookup.path, lookup.secret ? secret(id) : id);
  });
  return { ...desired, values: values as ValueMap, names };
}

/** For a type that hands a template to another engine: adds the files and the environment that it may need. */
export function withFiles(desired: Desired, { parsedGoal: { goal, root, hiddenParameterNames } }: Layout): Desired {
  const { template, environments, files, links } = goal.bundle;
  const shared = new Map(
    [...files].filter(([name]) => name !== template && !environments.includes(name) && !isPinnedFile(name)),
  );
  for (const [written, name] of [...(links?.values() ?? [])].flatMap((names) => [...names])) {
    if (shared.has(name) && !shared.has(written)) shared.set(written, files.get(name) ?? '');
  }
  const defaults = Array.from(
    root?.environment.parameterDefaults ?? [],
    ([name, value]) => [name, hiddenParameterNames.has(name) ? secret(value) : value] as const,
  );
  const environment = {
    parameter_defaults: new Map(defaults),
    resource_registry: root?.environment.document.get('resource_registry'),
  };
  return { ...desired, values: new Map(desired.values).set(FILES, fromPlain({ files: shared, environment })) };
}

/** For a type that only reads the cloud: adds what it finds there now. */
export async function withFound(
  evaluator: Evaluator,
  desired: Desired,
  stacks: OtherStacks,
  report: Report,
): Promise<Desired> {
  const { cloud } = evaluator.options;
  let found: Value = UNKNOWN;
  try {
    if (cloud && !hasUnknown(desired.values))
      found = fromPlain(await desired.type.known.handlers.lookUp?.(plainProperties(desired.values), cloud, stacks));
  } catch (error) {
    if (!(error instanceof LookupFailed)) throw error;
    report({
      severity: 'error',
      ...desired.place,
      atKey: true,
      message: safeReason(error.message, desired.values),
      suggestion: error.suggestion,
    });
  }
  return { ...desired, values: new Map(desired.values).set(FOUND, found) };
}

/** The checks that only a resource that is about to be made or changed needs. */
export async function checkDesired(
  evaluator: Evaluator,
  { template }: Layout,
  desired: Desired,
  typePlace: Place,
  report: Report,
  previous?: ValueMap,
): Promise<void> {
  const { handlers } = desired.type.known;
  const { cloud } = evaluator.options;
  if (handlers.deprecated) {
    report({
      severity: 'warning',
      ...typePlace,
      message: `${handlers.type} is deprecated.`,
      suggestion: handlers.deprecated,
    });
  }
  if (handlers.service && cloud && !(await cloud.hasService(handlers.service))) {
    const message = `${handlers.type} needs the ${handlers.service} service, which the cloud ${cloud.name} does not have.`;
    return report({ severity: 'error', ...typePlace, message });
  }
  if (desired.creationPolicy?.count && !(await guestsCanReport(evaluator)))
    report({ severity: 'error', ...typePlace, message: NO_GUEST_ADDRESS, suggestion: GIVE_GUEST_ADDRESS });
  if (!handlers.check || desired.externalId !== undefined) return;
  const as =
    (severity: 'error' | 'warning', code?: string) => (property: string | Path, message: string, suggestion?: string) =>
      report({
        severity,
        ...within(desired.place, ...[property].flat()),
        message: safeReason(message, desired.values),
        suggestion,
        code,
      });
  const { values } = desired;
  await evaluator.slicer.turnFor(values);
  const properties = plainProperties(values) as CheckContext<Properties>['properties'];
  await handlers.check({
    properties,
    values,
    cloud,
    previous: previous && plainProperties(previous),
    hasCreationPolicy: desired.creationPolicy !== undefined,
    isInTemplate: (name) => template.resources.has(name),
    guestsCanReport: () => guestsCanReport(evaluator),
    report: {
      error: as('error'),
      relay: as('error', RELAYED),
      refuse: as('error', REFUSED_CHANGE),
      warning: as('warning'),
    },
  });
}
