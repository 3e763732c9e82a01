import type { Props, ResourceType } from '../../plugin/index.js';

/** A type under a name that Heat has retired. */
export function oldName<S extends Props>(
  type: string,
  successor: ResourceType<S>,
  /** Properties that only the old type has. Its `translate` gives them effect. */
  more: Props = {},
): ResourceType<S> {
  const properties = { ...successor.properties, ...more };
  return { ...successor, type, properties, successor: successor.type, deprecated: `Use ${successor.type}.` };
}
