// Signals: what guests, monitoring systems and users send to a resource.
import type { Json } from '../template/values/value.js';
import type { Context, ResourceState } from './context.js';

export interface SignalContext<P> extends ResourceState<P> {
  /** When the signal was accepted, in milliseconds since the epoch. */
  readonly time: number;
  /** Merges into the data, as `record` does. It is committed together with the signal's removal from the inbox. */
  set(data: Context<P>['data']): void;
  /** Hands a message to the `hear` of the resource that a reference leads to, and gives its answer. */
  tell(reference: string, message: Json): string;
  /** For a composite: has its goal worked out again from its data, and the difference applied. */
  reconverge(): void;
  /** Such a change is waiting or under way. */
  readonly isReconverging: boolean;
}

export interface SignalHandlers<P> {
  /** Signals wait in the inbox until the stack's operation has ended. Otherwise they are taken at once. */
  readonly whenIdle?: boolean;
  /** Throws to refuse a signal before it is accepted. It must change nothing. */
  check?(state: ResourceState<P>, payload: Json): void;
  /** Runs exactly once for each accepted signal, in order, and gives the reason for the event. It wakes `waitFor`. */
  receive(context: SignalContext<P>, payload: Json): string;
}
