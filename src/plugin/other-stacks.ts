// How a resource reads another stack of its project.
import type { Unknown, ValueMap } from '../template/index.js';

export interface OtherStacks {
  /** Secret outputs keep their marks. It is unknown in the plan of a stack that waits for the other one to change. */
  read(name: string): Promise<{ id: string; name: string; outputs: ValueMap } | Unknown>;
}

const READER = 'outputs-of-';

/** The physical id of a resource that reads a stack. That stack cannot be deleted while a resource has it. */
export const readerIdOf = (stackId: string): string => READER + stackId;

/** The id of the stack that a resource with this physical id reads, if it reads one. */
export const stackReadBy = (physicalId: string | undefined): string | undefined =>
  physicalId?.startsWith(READER) ? physicalId.slice(READER.length) : undefined;
