// A type that is another type under other names, as AWS::EC2::Instance is OS::Nova::Server.
import type { ResourceState } from './context.js';
import type { ExtensionHandlers } from './extension.js';

/**
 * The name of one of the wrapper's properties, or a function of them and of what its handlers have recorded. It need
 * not think of UNKNOWN: if it reads anything that is not known yet, so is its result.
 */
export type Source<P> = (keyof P & string) | ((properties: P, data: ResourceState<P>['data']) => unknown);

/** The wrapped type does the work, as the operator's plugins have left it. `next` runs its handler. */
export interface Wrapping<P> extends Pick<ExtensionHandlers<P>, 'create' | 'update' | 'delete'> {
  readonly type: string;
  /** The wrapped type's properties. Those left out have their defaults. */
  readonly properties: Readonly<Record<string, Source<P>>>;
}
