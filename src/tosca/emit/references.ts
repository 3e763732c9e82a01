import { isMap, mapMembers, type Value } from '../../template/index.js';

export interface Reference {
  readonly kind: 'get_resource' | 'get_attr' | 'get_param';
  /** Of the resource or the parameter. */
  readonly name: string;
  readonly call: Value;
}

/** The value with each reference that `change` answers for replaced. */
export function mapReferences(value: Value, change: (reference: Reference) => Value | undefined): Value {
  const [kind, given] = (isMap(value) && value.size === 1 && [...value][0]) || [];
  const isReference = kind === 'get_resource' || kind === 'get_attr' || kind === 'get_param';
  const changed = isReference ? change({ kind, name: String([given].flat()[0]), call: value }) : undefined;
  return changed ?? mapMembers(value, (member) => mapReferences(member, change));
}
