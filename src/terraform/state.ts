// Reads a state of Terraform or OpenTofu: the file itself, in its format 4, or what `show -json` prints of it.
import * as Type from 'typebox';
import * as Value from 'typebox/value';

export type Attributes = Readonly<Record<string, unknown>>;

export interface StateResource {
  /** As Terraform's commands take it, such as `module.net.openstack_networking_port_v2.web["a"]`. */
  readonly address: string;
  readonly type: string;
  readonly attributes: Attributes;
  /** It has been replaced, and Terraform has yet to destroy it. */
  readonly isDeposed: boolean;
  /** The texts and numbers among its attributes that are marked as sensitive. */
  readonly sensitive: readonly (string | number)[];
  /** The addresses, without keys, of all that it depends on, directly or not. */
  readonly dependencies: readonly string[];
}

export interface State {
  readonly resources: readonly StateResource[];
  readonly dataSources: readonly StateResource[];
  readonly outputs: Readonly<Record<string, { readonly value?: unknown; readonly sensitive?: boolean }>>;
}

type Instance = StateResource & { readonly mode: string };

const MAP = Type.Record(Type.String(), Type.Unknown());
const ADDRESSES = Type.Optional(Type.Array(Type.String()));
const OUTPUTS = Type.Optional(
  Type.Record(
    Type.String(),
    Type.Object({ value: Type.Optional(Type.Unknown()), sensitive: Type.Optional(Type.Boolean()) }),
  ),
);

const STATE_FILE = Type.Object({
  outputs: OUTPUTS,
  resources: Type.Array(
    Type.Object({
      module: Type.Optional(Type.String()),
      mode: Type.String(),
      type: Type.String(),
      name: Type.String(),
      instances: Type.Array(
        Type.Object({
          index_key: Type.Optional(Type.Unknown()),
          deposed: Type.Optional(Type.String()),
          attributes: Type.Optional(MAP),
          sensitive_attributes: Type.Optional(Type.Array(Type.Array(Type.Object({ value: Type.Unknown() })))),
          dependencies: ADDRESSES,
        }),
      ),
    }),
  ),
});

const SHOWN = Type.Object({ values: Type.Optional(Type.Object({ outputs: OUTPUTS, root_module: Type.Unknown() })) });

const SHOWN_MODULE = Type.Object({
  address: Type.Optional(Type.String()),
  child_modules: Type.Optional(Type.Array(Type.Unknown())),
  resources: Type.Optional(
    Type.Array(
      Type.Object({
        address: Type.String(),
        index: Type.Optional(Type.Unknown()),
        mode: Type.String(),
        type: Type.String(),
        deposed_key: Type.Optional(Type.String()),
        values: Type.Optional(MAP),
        sensitive_values: Type.Optional(Type.Unknown()),
        depends_on: ADDRESSES,
      }),
    ),
  ),
});

function checked<T extends Type.TSchema>(schema: T, given: unknown): Type.Static<T> {
  const [error] = Value.Errors(schema, given);
  if (error) throw new Error(`It is not a state as Terraform writes one: ${error.instancePath} ${error.message}.`);
  return given as Type.Static<T>;
}

const memberOf = (value: unknown, key: unknown): unknown => (value as Attributes | null | undefined)?.[String(key)];

function scalarsIn(value: unknown): (string | number)[] {
  if (typeof value === 'string' || typeof value === 'number') return value === '' ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(scalarsIn) : [];
}

/** `marks` has the shape of `value`, with true for each part that is sensitive. */
function markedIn(value: unknown, marks: unknown): (string | number)[] {
  if (marks === true) return scalarsIn(value);
  if (typeof marks !== 'object' || marks === null) return [];
  return Object.entries(marks).flatMap(([key, inner]) => markedIn(memberOf(value, key), inner));
}

const keyText = (key: unknown): string => (key === undefined ? '' : `[${JSON.stringify(key)}]`);

/** A step into an attribute holds its name. One into a map or a list holds the key with its type. */
const keysOf = (path: { value: unknown }[]): unknown[] => path.map(({ value }) => memberOf(value, 'value') ?? value);

function instancesInFile({ resources }: Type.Static<typeof STATE_FILE>): Instance[] {
  return resources.flatMap(({ module, mode, type, name, instances }) =>
    instances.map(({ index_key, deposed, attributes = {}, sensitive_attributes: paths = [], dependencies = [] }) => ({
      address: [module, mode === 'data' && mode, type, name].filter(Boolean).join('.') + keyText(index_key),
      mode,
      type,
      attributes,
      isDeposed: deposed !== undefined,
      sensitive: paths.flatMap((path) => scalarsIn(keysOf(path).reduce(memberOf, attributes))),
      dependencies,
    })),
  );
}

function shownInstances(module: unknown): Instance[] {
  const { address: above, resources = [], child_modules = [] } = checked(SHOWN_MODULE, module);
  const own = resources.map(
    ({ address, index, mode, type, deposed_key, values = {}, sensitive_values, depends_on = [] }) => ({
      // Terraform 0.12 leaves the module and the key out of an address.
      address: `${above && !address.startsWith('module.') ? `${above}.` : ''}${address}${address.endsWith(']') ? '' : keyText(index)}`,
      mode,
      type,
      attributes: values,
      isDeposed: deposed_key !== undefined,
      sensitive: markedIn(values, sensitive_values),
      dependencies: depends_on,
    }),
  );
  return [...own, ...child_modules.flatMap(shownInstances)];
}

/** Both forms of one state give the same template, so their order must not matter. */
function stateOf(instances: Instance[], outputs: State['outputs'] = {}): State {
  const { compare } = new Intl.Collator('en', { numeric: true });
  instances.sort((a, b) => compare(a.address, b.address));
  return {
    resources: instances.filter(({ mode }) => mode === 'managed'),
    dataSources: instances.filter(({ mode }) => mode === 'data'),
    outputs,
  };
}

/** The parser's own message would quote the text, which holds secrets. */
function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('It is not JSON. Give a state file, or the output of "show -json".');
  }
}

export function readState(text: string): State {
  const document = parsed(text);
  const has = (key: string): boolean => memberOf(document, key) !== undefined;
  if (has('encrypted_data')) throw new Error('It is encrypted. Give the output of "tofu show -json".');
  if (has('planned_values')) throw new Error('It is a plan, not a state. Run "show -json" with no plan file.');
  if (has('format_version')) {
    if (!/^[01]\./.test(String(memberOf(document, 'format_version'))))
      throw new Error('It is the output of "show -json" in a later format than 1.x, which Convect does not know.');
    const { root_module = {}, outputs } = checked(SHOWN, document).values ?? {};
    return stateOf(shownInstances(root_module), outputs);
  }
  if (memberOf(document, 'version') !== 4)
    throw new Error('It is not a state of format 4, which Terraform writes from 0.12 on, and OpenTofu too.');
  const file = checked(STATE_FILE, document);
  return stateOf(instancesInFile(file), file.outputs);
}
