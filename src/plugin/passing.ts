// Properties that a resource holds only to pass them on, as a group does to its members.

/** A step of a path that leads to every member of a map. */
export const EACH_KEY: unique symbol = Symbol('each key');

type Path = readonly (string | typeof EACH_KEY)[];

/** Maps among a resource's properties that become the properties or the parameters of something else. */
export interface Passing {
  /** Where the maps are. Those at different paths are merged before they are passed on. */
  readonly maps: readonly Path[];
  /** Where the properties name what gets the maps. That may be a list of names. */
  readonly receiver: readonly string[];
  /** Whether that is a type, a template's file or a template's text. */
  readonly namedBy: 'type' | 'file' | 'text';
}
