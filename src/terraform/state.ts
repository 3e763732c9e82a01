// Reads a state of Terraform or OpenTofu: the file itself, in its format 4, or what `show -json` prints of it.
import Type from 'typebox';
import Value from 'typebox/value';

export type Attributes = Readonly<Record<string, unknown>>;

export interface StateResource {
  /** As Terraform's commands take it, such as `module.net.openstack_networking_port_v2.web["a"]`. */
  readonly address: string;
  readonly type: string;
  readonly attributes: Attributes;
  /** It has been replaced, and Terraform has yet to destroy it. */
  readonly isDeposed: boolean;
  /** The texts among its attributes that are marked as sensitive. */
  readonly sensitive: readonly string[];
}

export interface State {
  /** Data sources are left out. */
  readonly resources: readonly StateResource[];
  readonly outputs: Readonly<Record<string, { readonly value?: unknown; readonly sensitive?: boolean }>>;
}

const MAP = Type.Record(Type.String(), Type.Unknown());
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
        }),
      ),
    }),
  ),
});

const SHOWN = Type.Object({ values: Type.Object({ outputs: OUTPUTS, root_module: Type.Unknown() }) });

const SHOWN_MODULE = Type.Object({
  child_modules: Type.Optional(Type.Array(Type.Unknown())),
  resources: Type.Optional(
    Type.Array(
      Type.Object({
        address: Type.String(),
        mode: Type.String(),
        type: Type.String(),
        deposed_key: Type.Optional(Type.String()),
        values: Type.Optional(MAP),
        sensitive_values: Type.Optional(Type.Unknown()),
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

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** `marks` has the shape of `value`, with true for each part that is sensitive. */
function markedIn(value: unknown, marks: unknown): string[] {
  if (marks === true) return textsIn(value);
  if (typeof marks !== 'object' || marks === null) return [];
  return Object.entries(marks).flatMap(([key, inner]) => markedIn(memberOf(value, key), inner));
}

function fromStateFile({ resources, outputs = {} }: Type.Static<typeof STATE_FILE>): State {
  const managed = resources.filter(({ mode }) => mode === 'managed');
  const all = managed.flatMap(({ module, type, name, instances }) =>
    instances.map(({ index_key: key, deposed, attributes = {}, sensitive_attributes: paths = [] }): StateResource => {
      const address = `${module ? `${module}.` : ''}${type}.${name}${key === undefined ? '' : `[${JSON.stringify(key)}]`}`;
      // A step into an attribute holds its name. One into a map or a list holds the key with its type.
      const keysOf = (path: { value: unknown }[]): unknown[] =>
        path.map(({ value }) => memberOf(value, 'value') ?? value);
      const sensitive = paths.flatMap((path) => textsIn(keysOf(path).reduce(memberOf, attributes)));
      return { address, type, attributes, isDeposed: deposed !== undefined, sensitive };
    }),
  );
  return { resources: all, outputs };
}

function shownResources(module: unknown): StateResource[] {
  const { resources = [], child_modules = [] } = checked(SHOWN_MODULE, module);
  const own = resources
    .filter(({ mode }) => mode === 'managed')
    .map(({ address, type, deposed_key, values: attributes = {}, sensitive_values }) => ({
      address,
      type,
      attributes,
      isDeposed: deposed_key !== undefined,
      sensitive: markedIn(attributes, sensitive_values),
    }));
  return [...own, ...child_modules.flatMap(shownResources)];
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
    const { root_module, outputs = {} } = checked(SHOWN, document).values;
    return { resources: shownResources(root_module), outputs };
  }
  if (memberOf(document, 'version') !== 4)
    throw new Error('It is not a state of format 4, which Terraform writes from 0.12 on, and OpenTofu too.');
  return fromStateFile(checked(STATE_FILE, document));
}
