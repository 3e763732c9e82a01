// Ways to tell, after a crash, what a call made.
import {
  type AdoptContext,
  CloudError,
  type Context,
  type ReadContext,
  type ResourceState,
  SeveralFound,
} from '../../plugin/index.js';
import { makeOnce } from './patience.js';

export function idOf({ name, physicalId }: ResourceState<unknown>): string {
  if (physicalId === undefined) throw new Error(`The resource "${name}" has not been created.`);
  return physicalId;
}

/** The handler `isWhole`, for a type whose object is gone as soon as the cloud accepts its delete. */
export function isFoundBy<P>(
  read: (context: ReadContext<P>) => Promise<unknown>,
): (context: ReadContext<P>) => Promise<boolean> {
  return async (context) => (await read(context)) !== undefined;
}

const MARK = 'Made by Convect';

export const isMark = (description: unknown): boolean => String(description).startsWith(`${MARK} (`);

/** A description that only what this instance made can have. */
export function markOf(context: ReadContext<unknown>): string {
  return `${MARK} (${context.marker})`;
}

/** For a type that records whether its create has finished. */
export const AS_MADE = { adopt: ({ keep }: AdoptContext<unknown>): void => keep({ wasMade: true }) };

/** The id of the one match, if there is any. */
export function onlyId(matches: readonly { id?: unknown }[]): string | undefined {
  const ids = [...new Set(matches.map(({ id }) => String(id)))];
  if (ids.length > 1) throw new SeveralFound(ids, lookAlikes(ids).message);
  return ids[0];
}

export function lookAlikes(ids: readonly string[]): Error {
  return new Error(
    `An interrupted call may have made ${ids.join(' or ')}, but nothing proves it. Delete what is not in use, and try again.`,
  );
}

interface UniqueThing<P> {
  /** For messages. */
  describe(properties: P): string;
  /** Its id, if the cloud has such a thing, whoever made it. */
  look(context: ReadContext<P>): Promise<string | undefined>;
  /** Makes it, and gives its id. */
  send(context: Context<P>): Promise<string>;
}

/**
 * Handlers for a thing that can carry no marker, but of which the cloud allows only one.
 * It is ours if it was absent just before our call.
 */
export function byUniqueKey<P>(thing: UniqueThing<P>): {
  find(context: ReadContext<P>): Promise<string | undefined>;
  create(context: Context<P>): Promise<void>;
} {
  return {
    find: async (context) => (context.data.wasAbsent ? thing.look(context) : undefined),
    async create(context) {
      if (context.physicalId !== undefined) return;
      if ((await thing.look(context)) !== undefined) {
        throw new Error(`${thing.describe(context.properties)} already exists, and this resource did not make it.`);
      }
      await context.record({ data: { wasAbsent: true } });
      try {
        const physicalId = await makeOnce(
          context,
          () => thing.send(context),
          () => thing.look(context),
        );
        await context.record({ physicalId, data: { wasAbsent: undefined } });
      } catch (error) {
        if (error instanceof CloudError && error.status < 500) await context.record({ data: { wasAbsent: undefined } });
        throw error;
      }
    },
  };
}
