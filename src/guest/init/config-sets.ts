import { type Field, isRecord } from '../fields.js';

/** Sets that include each other twice grow exponentially. */
const MAX_STEPS = 10_000;

/** The names of the configs that these sets run, in order. */
export function configsOf(init: Field, setNames: readonly string[]): string[] {
  const sets = init.at('configSets');
  if (sets.isAbsent && setNames.every((name) => name === 'default')) return ['config'];
  const configs: string[] = [];
  let steps = 0;
  function expand(name: string, parents: readonly string[]): void {
    const set = sets.at(name);
    if (set.isAbsent) set.refuse('does not exist');
    if (parents.includes(name)) set.refuse(`includes itself: ${[...parents, name].join(' > ')}`);
    for (const item of set.items()) {
      if (++steps > MAX_STEPS) sets.refuse(`expand to more than ${MAX_STEPS} entries`);
      if (isRecord(item.value)) expand(item.at('ConfigSet').text(), [...parents, name]);
      else configs.push(item.text());
    }
  }
  for (const name of setNames) expand(name, []);
  return configs;
}
