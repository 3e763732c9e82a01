// Parameters, conditions and outputs.
import type { Anything, Condition, Data, Flag, Ref } from './inputs.js';
import { refOf } from './ref.js';
import { copyOf, currentScope, declare } from './scope.js';
import type { Shape } from './terms.js';

interface Bounds {
  readonly min?: number;
  readonly max?: number;
}

/** One rule, and what to say when it is broken. */
export interface Constraint {
  readonly range?: Bounds;
  readonly length?: Bounds;
  readonly modulo?: { readonly step?: number; readonly offset?: number };
  readonly allowed_values?: readonly Data[];
  readonly allowed_pattern?: string;
  readonly custom_constraint?: string;
  readonly description?: string;
}

export interface ParameterOptions<T> {
  readonly label?: string;
  readonly description?: string;
  readonly default?: T;
  readonly hidden?: boolean;
  readonly immutable?: boolean;
  readonly constraints?: readonly Constraint[];
  readonly tags?: readonly string[];
}

export interface OutputOptions {
  readonly description?: string;
  readonly condition?: Condition;
}

function parameterOf<T, Default = T>(
  type: string,
  shape?: Shape,
): (name: string, options?: ParameterOptions<Default>) => Ref<T> {
  return (given, options) => {
    const { root, rootPrefix } = currentScope();
    const name = declare(root.parameters, 'parameter', [rootPrefix, given], { body: copyOf({ type, ...options }) });
    return refOf({ kind: 'parameter', owner: root, name, path: [], shape, hidden: options?.hidden });
  };
}

const pseudo = (argument: string): Ref<string> => refOf({ kind: 'call', name: 'get_param', argument, shape: 'string' });

export const parameter = {
  string: parameterOf<string>('string', 'string'),
  number: parameterOf<number>('number', 'number'),
  boolean: parameterOf<boolean>('boolean', 'boolean'),
  /** A `comma_delimited_list`. */
  list: parameterOf<string[], readonly string[] | string>('comma_delimited_list', 'texts'),
  json: parameterOf<Anything, Data>('json'),
  stackName: pseudo('OS::stack_name'),
  stackId: pseudo('OS::stack_id'),
  projectId: pseudo('OS::project_id'),
};

/** Names a condition. It may read parameters and other conditions. */
export function condition(given: string, test: Flag): Ref<boolean> {
  const { root, rootPrefix } = currentScope();
  const name = declare(root.conditions, 'condition', [rootPrefix, given], { body: test });
  return refOf({ kind: 'condition', owner: root, name, path: [], shape: 'boolean' });
}

export function output(name: string, value: Data, options?: OutputOptions): void {
  const { root, rootPrefix } = currentScope();
  declare(root.outputs, 'output', [rootPrefix, name], { body: copyOf({ ...options, value }) });
}
