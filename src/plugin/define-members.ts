import { limits } from '../template/limits.js';
import { footprint } from '../template/size.js';
import { currentStep, overLimit } from '../template/work/budget.js';
import { mapInSlices } from '../template/work/slices.js';
import type { MemberDefinition } from './nested.js';

/**
 * The members of a composite's goal, built in slices. A small definition, copied for each member, can outgrow the
 * process, so this counts the copies as it makes them. `state` is the composite's.
 */
export function defineMembers<Item>(
  state: object,
  items: Iterable<Item>,
  define: (item: Item) => readonly [name: string, definition: MemberDefinition],
): Map<string, MemberDefinition> {
  let total = 0;
  return mapInSlices(state, items, (item) => {
    const member = define(item);
    const size = footprint(member[1].properties) + footprint(member[1].metadata ?? null);
    total += size;
    if (total > limits.stackSize)
      throw overLimit(`The definitions of the members pass the limit of ${limits.stackSize / 1e6} MB together.`);
    currentStep()?.budget.grow(size);
    return member;
  });
}
