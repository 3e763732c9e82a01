// The operations of a node or a relationship, with what its type and its template each say about them.
import { byName, type Doc, pick } from '../read/doc.js';
import type { Entity } from './entities.js';
import { isDefinition, presetIn } from './schema.js';

export interface Operation {
  readonly name: string;
  readonly implementation: Doc;
  readonly inputs: ReadonlyMap<string, Doc>;
  /** For each output, the attribute that it sets. */
  readonly outputs: ReadonlyMap<string, Doc>;
}

const INTERFACE_KEYS = [
  'type',
  'inputs',
  'operations',
  'notifications',
  'description',
  'metadata',
  'derived_from',
  'version',
];
const LIFECYCLE = /^(standard|configure|lifecycle)$/i;

function inputsOf(layers: readonly Doc[]): Map<string, Doc> {
  const written = byName(layers.flatMap((layer) => layer.get('inputs').entries()));
  const values = Array.from(written, ([name, docs]) => {
    // A template gives values, where a type gives definitions.
    const [first] = docs;
    const isValue = first?.isSet && /_template$/.test(String(first.path[0])) && !isDefinition(first);
    return [name, isValue ? first : presetIn(docs)] as const;
  });
  return new Map(values.flatMap(([name, doc]) => (doc ? [[name, doc]] : [])));
}

/** Those that have an implementation. One outside the lifecycle's interfaces is named `INTERFACE.OPERATION`. */
export function operationsOf(entity: Entity): Map<string, Operation> {
  const { types } = entity.scope.world;
  const defined = entity.definitions('interfaces');
  const assigned = byName(entity.docs.flatMap((doc) => doc.get('interfaces').entries()));
  const operations = new Map<string, Operation>();
  for (const name of new Set([...assigned.keys(), ...defined.keys()])) {
    const own = [...(assigned.get(name) ?? []), ...(defined.get(name) ?? [])];
    const typeName = pick(own, 'type');
    const type = typeName && types.require('interface', typeName);
    const layers = [...own, ...(type?.docs ?? [])];
    const names = [name, ...(type?.chain.map((each) => each.name) ?? [])];
    const isLifecycle = names.some((each) => LIFECYCLE.test(each.split('.').at(-1) ?? ''));
    for (const [, notification] of own.flatMap((layer) => layer.get('notifications').entries()))
      notification.unsupported('notifications');
    const written = layers.flatMap((layer) => [
      ...layer.get('operations').entries(),
      ...layer.entries().filter(([key]) => !INTERFACE_KEYS.includes(key)),
    ]);
    for (const [operation, docs] of byName(written)) {
      for (const doc of docs) if (doc.isMap) doc.only('implementation', 'inputs', 'outputs');
      const implementation = docs.map((doc) => doc.short('implementation')).find(({ isSet }) => isSet);
      // NFV packages write `[]` for an operation that does nothing.
      if (!implementation || implementation.several().length === 0) continue;
      const key = isLifecycle ? operation : `${name}.${operation}`;
      const inputs = inputsOf(
        layers.flatMap((layer) => [layer.get('operations').get(operation), layer.get(operation), layer]),
      );
      const outputs = docs.toReversed().flatMap((doc) => doc.get('outputs').entries());
      operations.set(key, { name: key, implementation, inputs, outputs: new Map(outputs) });
    }
  }
  return operations;
}

/** A node's artifacts by name: those of its template, then those of its type. */
export function artifactsOf(entity: Entity): Map<string, Doc> {
  const written = [...entity.docs, ...entity.type.docs].toReversed();
  return new Map(written.flatMap((doc) => doc.get('artifacts').named()));
}

/** The artifact that names a server's image. */
export function imageArtifactOf(entity: Entity): Doc | undefined {
  return [...artifactsOf(entity).values()].find(
    (doc) =>
      doc.get('type').isSet && entity.scope.world.types.require('artifact', doc.get('type')).is('Deployment.Image'),
  );
}
