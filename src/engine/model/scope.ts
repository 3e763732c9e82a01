import { linkedName, type Scope, UNKNOWN, type Value } from '../../template/index.js';
import type { Layout } from './layout.js';

export type ResourceAnswers = Pick<Scope, 'reference' | 'attribute' | 'allAttributes' | 'availabilityZones'>;

export function scopeOf(layout: Layout, answers: ResourceAnswers): Scope {
  const { template, parameters, conditions } = layout;
  const { bundle } = layout.parsedGoal.goal;
  return {
    path: layout.path,
    template,
    parameters,
    conditions,
    file: (name) => bundle.files.get(linkedName(bundle, template.file, name)),
    facade: (member) => (layout.isAlone ? UNKNOWN : layout.goal?.facade?.get(member)),
    ...answers,
  };
}

/** A scope in which each resource answers with what `standIn` makes of its name and the attribute asked for. */
export function standInScope(layout: Layout, standIn: (resource: string, ...attribute: Value[]) => Value): Scope {
  return scopeOf(layout, {
    reference: standIn,
    attribute: (resource, name, path) => standIn(resource, name, ...path),
    allAttributes: (resource) => standIn(resource, null),
    availabilityZones: () => standIn(''),
  });
}
