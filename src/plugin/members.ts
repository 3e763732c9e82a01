// One row for each member that a type may have. The compiler holds the table complete, and it drives both the time
// limits of plugins and the wrapping of one type in another.
import type { ResourceType } from './resource-type.js';

interface MemberRules {
  /** It changes the cloud, so it has as long as its operation. Every other handler has a limit of its own. */
  readonly changes?: true;
  /**
   * How a wrapper gets it from the type that it wraps: as it is with the state translated, or so only if the wrapper has
   * a `restore`. Members without this are the wrapper's own, or are translated one by one in the engine's wrap-type.ts.
   */
  readonly wrapped?: 'passed' | 'with restore';
  /** Only built-in types may have it. */
  readonly isInternal?: true;
}

const PLAIN: MemberRules = {};
const READS: MemberRules = { wrapped: 'passed' };
const CHANGES: MemberRules = { changes: true, wrapped: 'passed' };
const INTERNAL: MemberRules = { isInternal: true };

export const MEMBERS: Readonly<Record<keyof ResourceType, MemberRules>> = {
  type: PLAIN,
  description: PLAIN,
  service: PLAIN,
  deprecated: PLAIN,
  properties: PLAIN,
  attributes: PLAIN,
  wraps: PLAIN,
  local: PLAIN,

  create: CHANGES,
  find: READS,
  read: READS,
  update: { changes: true },
  delete: CHANGES,
  referenceId: PLAIN,

  translate: PLAIN,
  check: PLAIN,
  usage: PLAIN,
  order: PLAIN,
  replaceOn: PLAIN,
  usable: READS,
  // A wrapper's delete may take steps of its own.
  isWhole: PLAIN,
  affects: READS,
  claims: PLAIN,
  footprint: PLAIN,
  blockers: PLAIN,
  release: CHANGES,
  reclaim: CHANGES,
  updateEffect: PLAIN,
  deleteEffect: READS,
  observe: PLAIN,
  verify: CHANGES,
  suspend: CHANGES,
  resume: CHANGES,
  snapshot: { changes: true, wrapped: 'with restore' },
  deleteSnapshot: { wrapped: 'with restore' },
  restore: PLAIN,
  handover: PLAIN,

  signal: INTERNAL,
  hear: INTERNAL,
  addedMetadata: { ...INTERNAL, ...READS },
  copyMetadata: { ...INTERNAL, ...READS },
  keyOpens: { ...INTERNAL, ...READS },
  isReadByDependants: INTERNAL,
  lookUp: INTERNAL,
  composite: INTERNAL,
  inventory: INTERNAL,
  successor: INTERNAL,
  inherit: INTERNAL,
  wrapped: INTERNAL,
  open: INTERNAL,
  takesFiles: INTERNAL,
  passesOn: INTERNAL,
  updatePolicy: INTERNAL,
  otherAttribute: INTERNAL,
};

export const rulesOfMember = (name: string): MemberRules =>
  Object.hasOwn(MEMBERS, name) ? MEMBERS[name as keyof ResourceType] : PLAIN;
