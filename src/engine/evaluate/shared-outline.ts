// A group's members are mostly stacks of one template. Unless parameters shape their outline, it is worked out once.

import { hasFixedReferences, type Registry, type Report, type Template } from '../../template/index.js';
import type { Layout } from '../model/layout.js';
import type { Catalog } from '../types/catalog.js';
import type { Outline } from './entry.js';

/** Larger outlines would stay in memory with their templates, and are seldom repeated. */
const MAX_SHARED_RESOURCES = 200;

interface Shared {
  /** With the template, these three decide what each type stands for. */
  readonly catalog: Catalog;
  readonly registry: Registry;
  readonly passedOver: string;
  /** `undefined` if it had a problem, which each stack must then report for itself. */
  readonly outline: Promise<Outline | undefined>;
}

const latest = new WeakMap<Template, Shared>();

const isFixed = ({ resources }: Template): boolean =>
  resources.size <= MAX_SHARED_RESOURCES &&
  [...resources.values()].every(
    ({ condition, properties, metadata, updatePolicy, externalId }) =>
      !condition && [properties, metadata, updatePolicy, externalId].every((part) => !part || hasFixedReferences(part)),
  );

export async function sharedOutline(
  catalog: Catalog,
  { template, registry, goal }: Layout,
  make: (report: Report) => Promise<Outline>,
  report: Report,
): Promise<Outline> {
  if (goal?.file === undefined) return make(report);
  const passedOver = goal.passedOver.join('\n');
  const known = latest.get(template);
  if (known?.catalog === catalog && known.registry === registry && known.passedOver === passedOver)
    return (await known.outline) ?? make(report);

  let isShareable = isFixed(template);
  const made = make((problem) => {
    isShareable = false;
    report(problem);
  });
  const outline = made.then(
    (each) => (isShareable ? each : undefined),
    () => undefined,
  );
  latest.set(template, { catalog, registry, passedOver, outline });
  return made;
}
