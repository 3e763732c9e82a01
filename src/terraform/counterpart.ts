// The ways in which a resource of terraform-provider-openstack passes to a stack.
import type { Attributes } from './state.js';

/** An id from the state. It becomes a reference if it is that of a resource or a data source. */
export class Id {
  constructor(
    readonly value: string,
    /** For an id that is only a name, such as a container's: the type that it is of. */
    readonly type?: string,
  ) {}
}

/** A value that the provider's schema calls sensitive. Older states do not mark those. */
export class Sensitive {
  constructor(readonly value: unknown) {}
}

export const id = (value: unknown, type?: string): Id | undefined => (value ? new Id(String(value), type) : undefined);
export const sensitive = (value: unknown): Sensitive | undefined => (value ? new Sensitive(value) : undefined);

/** The blocks of one name, as a state lists them. */
export const blocks = (value: unknown): Attributes[] => (Array.isArray(value) ? value : []);

/** The attributes of these names, which are also those of properties. */
export const same = (attributes: Attributes, ...names: string[]): Attributes =>
  Object.fromEntries(names.map((name) => [name, attributes[name]]));

/** The provider joins the ids of a parent and its part with a slash. */
export const lastPart = (text: unknown): string => String(text).slice(String(text).lastIndexOf('/') + 1);

/** A resource whose properties are read from the cloud, as `import` reads them. */
export interface Read {
  readonly type: string;
  /** The ids under which an import may list it. By default, the state's `id`. */
  readonly ids?: readonly unknown[];
  /** More for the importers to know. */
  readonly claims?: readonly string[];
  /** The properties that only the state has. */
  readonly more?: Attributes;
  readonly notice?: string;
}

/** A resource whose properties are all taken from the state. The adoption checks that it exists. */
export interface Stated {
  readonly type: string;
  readonly physicalId: unknown;
  readonly properties: Attributes;
  /** Properties that the state cannot tell, and that must not replace the resource when they are added. */
  readonly ignored?: readonly string[];
  readonly notice?: string;
}

export type Form = Read | Stated;

export interface Counterpart {
  /** The types that do its work. The first is the usual one. */
  readonly types: readonly string[];
  /** For the table: how it maps, or why there is no type or no adoption. */
  readonly note?: string;
  /** If the state manages what this attribute names, the resource is written as a part of that. */
  readonly partOf?: string;
  /** Absent if it is not adopted by itself. */
  formOf?(attributes: Attributes): Form;
}

export type Counterparts = Readonly<Record<string, Counterpart>>;

export const read = (type: string, rest?: (attributes: Attributes) => Partial<Read>): Counterpart => ({
  types: [type],
  formOf: (attributes) => ({ type, ...rest?.(attributes) }),
});

export const stated = (type: string, rest: (attributes: Attributes) => Omit<Stated, 'type'>): Counterpart => ({
  types: [type],
  formOf: (attributes) => ({ type, ...rest(attributes) }),
});

/** `alone` serves if the state does not manage the whole. */
export const part = (partOf: string, whole: string, alone?: Counterpart): Counterpart => ({
  ...alone,
  types: alone?.types ?? [whole],
  note: `Written as a part of its \`${whole}\`, if the state manages that.`,
  partOf,
});

export const notAdopted = (note: string, ...types: string[]): Counterpart => ({ types, note });
