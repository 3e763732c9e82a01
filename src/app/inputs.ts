// The schemas that several commands' inputs share.
import type { ValueMap } from '../template/index.js';
import {
  ANY_MAP,
  exactly,
  flag,
  listOf,
  mapOf,
  orNull,
  refined,
  type Static,
  TEXTS,
  text,
  typed,
  whole,
} from './schema.js';

/** @limit Stacks: Characters of a stack's tag */
export const MAX_TAG_LENGTH = 80;
/** @limit Stacks: Tags of a stack */
export const MAX_TAGS = 100;

/** A stack at any depth, as Heat's URLs name it. */
export const STACK_PATH = exactly({ name: text(), id: text() }, 'name', 'id');
export type StackPath = Static<typeof STACK_PATH>;

export type StackAddress = string | StackPath;

/** Remote callers name a root stack. A door in this process may also give a `StackPath`. */
export const ANY_STACK = typed<StackAddress>(text("The stack's name or id."));
export const ROOT_STACK = text("The stack's name or id.");
export const OF_ROOT_STACK = exactly({ stack: ROOT_STACK }, 'stack');
export const OF_STACK_PATH = exactly({ stack: STACK_PATH }, 'stack');

export const RESOURCE = text("The resource's path.");

/** A map that keeps what plain JSON loses: 1.0, large integers and the order of keys. */
export const EXACT_MAP = typed<ValueMap>({ type: 'object' });

export const INPUT_MEMBERS = {
  template: text("The template's name among the files."),
  environments: TEXTS,
  files: mapOf(text()),
  links: mapOf(mapOf(text())),
  parameters: ANY_MAP,
  unset: TEXTS,
  use: TEXTS,
  dropEnvironment: flag(),
};

/** A `StackInput`, with its origins packed among its files. */
export const STACK_INPUT = exactly(INPUT_MEMBERS, 'template', 'files');

/** A stack's settings. Those that are absent stay as they are. */
export const SETTINGS = {
  tags: refined(listOf(refined(text(), { pattern: `^[^,]{1,${MAX_TAG_LENGTH}}$` })), { maxItems: MAX_TAGS }),
  timeoutMinutes: orNull(whole(1, 999_999_999)),
  rollback: flag('On failure, return to the last goal that was reached.'),
};

export const SUPERSEDE = flag(
  "Take the place of the operation in progress, as Heat's routes do, rather than be refused.",
);

const REPAIR = exactly({ path: text(), properties: TEXTS, isGone: flag() }, 'path', 'properties', 'isGone');

export const APPROVAL = refined(
  exactly(
    {
      base: text(),
      goal: text(),
      destructive: TEXTS,
      dataLoss: TEXTS,
      cascades: TEXTS,
      deferred: TEXTS,
      repairs: listOf(REPAIR),
    },
    'base',
    'goal',
    'destructive',
    'dataLoss',
    'cascades',
    'deferred',
    'repairs',
  ),
  { description: 'As "plan" gave it. The operation then loses nothing that the plan did not show.' },
);
