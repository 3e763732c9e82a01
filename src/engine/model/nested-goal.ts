// A nested stack's own part of its root's goal, and the form in which it is stored.
import type { MemberDefinition } from '../../plugin/index.js';
import {
  encodeMember,
  encodeValue,
  fromPlain,
  inSlices,
  type Place,
  type Sliced,
  toPlain,
  type Value,
  type ValueMap,
} from '../../template/index.js';

export interface ChildGoal {
  /** Where the parent gives the parameters, or defines the members. */
  readonly place: Place;
  /** Mappings and providers that led here, and so do not apply inside. */
  readonly passedOver: readonly string[];
  /** Either a template with its parameters and facade, or members. */
  readonly file?: string;
  readonly parameters?: Value;
  /** The parameters are converted as a user's would be, not as a provider's properties. */
  readonly takesText?: boolean;
  readonly facade?: ValueMap;
  readonly members?: ReadonlyMap<string, MemberDefinition>;
}

const MEMBERS_IN_A_SLICE = 16;

const storedGoals = new WeakMap<ChildGoal, string>();

function* encode({ members, ...rest }: ChildGoal): Sliced<string> {
  const others = encodeValue(fromPlain(rest));
  if (!members) return others;
  const parts: string[] = [];
  for (const [name, member] of members)
    if (parts.push(encodeMember(name, fromPlain(member))) % MEMBERS_IN_A_SLICE === 0) yield;
  return `${others.slice(0, -1)},"members":{${parts.join()}}}`;
}

/** The goal as `encodeValue` writes it. Called first in a budget's step, it encodes a large group in slices. */
export function storedGoalOf(goal: ChildGoal): string {
  const stored = storedGoals.get(goal) ?? inSlices(goal, () => encode(goal));
  storedGoals.set(goal, stored);
  return stored;
}

export function childGoalFromValue(value: Value): ChildGoal {
  const stored = value as ValueMap;
  const members = stored.get('members') as Map<string, ValueMap> | undefined;
  const member = (definition: ValueMap): MemberDefinition => ({
    type: definition.get('type') as string,
    properties: definition.get('properties') ?? null,
    metadata: definition.get('metadata'),
    dependsOn: definition.get('dependsOn') as string[] | undefined,
  });
  return {
    place: toPlain(stored.get('place') ?? null) as Place,
    passedOver: stored.get('passedOver') as string[],
    file: stored.get('file') as string | undefined,
    parameters: stored.get('parameters'),
    takesText: stored.get('takesText') as boolean | undefined,
    facade: stored.get('facade') as ValueMap | undefined,
    members: members && new Map(Array.from(members, ([name, definition]) => [name, member(definition)])),
  };
}
