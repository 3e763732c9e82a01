// Look-ups: from a name that a template gives to the id of a thing in the cloud.
import type { Cloud } from '../openstack/cloud.js';

/** A kind of thing in the cloud that templates name. It serves `prop.idOf` and the custom constraint of the same name. */
export interface Finder {
  /** Such as `neutron.network`. */
  readonly kind: string;
  readonly service?: string;
  /** What is made from such a thing, as a server is from an image, does not need it afterwards. */
  readonly isSource?: boolean;
  /** The id for a name or an id. It only reads, and throws `LookupFailed` when there is no match or several. */
  find(cloud: Cloud, nameOrId: string): Promise<string>;
}

export class LookupFailed extends Error {
  constructor(
    message: string,
    readonly suggestion?: string,
    /** The ids of all that have the name, if there are several. */
    readonly matches: readonly string[] = [],
  ) {
    super(message);
  }
}

/** A custom constraint. `fault` says what is wrong with a value, or gives nothing. */
export function defineConstraint(
  name: string,
  fault: (value: string, cloud: Cloud) => string | undefined | Promise<string | undefined>,
): Finder {
  return {
    kind: name,
    async find(cloud, value) {
      const message = await fault(value, cloud);
      if (message) throw new LookupFailed(message);
      return value;
    },
  };
}
