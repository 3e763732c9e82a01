import type { ResourceReport, StackDetails } from '../../app/index.js';
import type { Pace } from '../remote.js';

/** What each part of a stack's page is given. */
export interface StackView {
  readonly stack: StackDetails;
  readonly resources: readonly ResourceReport[];
  /** Keeps a read in step with the stack. */
  readonly pace: Pace;
  readonly tab: string;
  /** The path of the resource whose details are open. */
  readonly selected?: string;
  /** The viewer may change the stack, and no operation is under way. */
  readonly mayStart: boolean;
  /** Reads the stack again now. */
  refresh(): void;
}

/** A stack that is suspended, even in part, takes no update, signal or rollback until it is resumed. */
export const isSuspended = ({ status }: StackDetails): boolean => status.startsWith('SUSPEND');

export const noResources = ({ status }: StackDetails): string =>
  status === 'CREATE_IN_PROGRESS' ? 'No resource has started yet.' : 'The stack has no resources.';
