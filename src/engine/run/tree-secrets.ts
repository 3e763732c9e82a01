import { fromPlain, secret, type Value } from '../../template/index.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance } from '../model/instance.js';
import type { Run } from './run.js';

/** The secret attributes that are known without a call to the cloud, such as a random password. */
function ownSecrets({ evaluator }: Run, instance: Instance): Value[] {
  if (instance.physicalId === undefined) return [];
  const attributes = evaluator.catalog.types.get(instance.resolvedType)?.handlers.attributes ?? {};
  return Object.entries(attributes).flatMap(([name, attribute]) => {
    if (!attribute.secret) return [];
    if (!('compute' in attribute)) return [secret(instance.attributes.get(name) ?? null)];
    try {
      return [secret(fromPlain(attribute.compute(new InstanceState(evaluator, instance))))];
    } catch {
      // What cannot be worked out was never given to a guest.
      return [];
    }
  });
}

/** A guest's output may quote any secret of its tree, and not only those of the resource that it reports to. */
export function secretsOfTree(run: Run): Value {
  return [...run.tree.stacks.values()].flatMap<Value>((stack) => [
    ...(run.evaluator.layouts.get(stack)?.parameters.values() ?? []),
    ...stack.instances().map<Value>((instance) => [instance.values, instance.metadata, ownSecrets(run, instance)]),
  ]);
}
