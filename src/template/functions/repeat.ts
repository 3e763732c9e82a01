import { Fault, wrongKind } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import type { TemplateFunction } from '../model.js';
import { checkWeight, footprint, joinText, splitText, weigh } from '../size.js';
import type { Sliced } from '../values/sliced.js';
import { isMap, Secret, secret, UNKNOWN, unwrap, type Value, type ValueMap } from '../values/value.js';
import { inStep } from '../work/budget.js';
import { inSlices } from '../work/slices.js';
import { asList, asMap, asText, isNull, mapOf, secretIf } from './arguments.js';
import { checkSearch } from './replace.js';

interface Rules {
  readonly takesMaps?: boolean;
  readonly takesPermutations?: boolean;
}

type Binding = readonly [placeholder: string, item: Value];

/** Fills copies of a template, and counts the text that they gain. */
class Filler {
  constructor(private weight: number) {}

  fill(template: Value, bindings: readonly Binding[]): Value {
    if (typeof template === 'string') return this.fillText(template, bindings);
    if (template instanceof Secret) return secret(this.fill(template.value, bindings));
    if (Array.isArray(template)) return template.map((item) => this.fill(item, bindings));
    if (!isMap(template)) return template;
    const map: ValueMap = new Map();
    let hidden = false;
    for (const [name, member] of template) {
      const key = this.fillText(name, bindings);
      if (key === UNKNOWN) return UNKNOWN;
      hidden ||= key instanceof Secret;
      map.set(asText(key, 'a key'), this.fill(member, bindings));
    }
    return secretIf(hidden, map);
  }

  private fillText(template: string, bindings: readonly Binding[]): Value {
    let text = template;
    let hidden = false;
    for (const [placeholder, item] of bindings) {
      if (!text.includes(placeholder)) continue;
      if (item === UNKNOWN) return UNKNOWN;
      hidden ||= item instanceof Secret;
      text = joinText(splitText(text, placeholder), asText(item, 'each item in "for_each"'));
    }
    this.weight += text.length - template.length;
    checkWeight(this.weight);
    return secretIf(hidden, text);
  }
}

function itemsOf(given: Value, takesMaps: boolean): Value[] {
  const value = unwrap(given);
  if (value === null) return [];
  if (takesMaps && isMap(value)) return Array.from(value.keys(), (key) => secretIf(given instanceof Secret, key));
  return asList(given, 'each value in "for_each"');
}

/** The weight of the copies that are made in one slice. */
const SLICE_WEIGHT = 50_000;

function* repeat(members: ValueMap, rules: Rules): Sliced<Value> {
  const permutes = rules.takesPermutations && members.has('permutations') ? members.get('permutations') : true;
  if (members.get('for_each') === UNKNOWN || permutes === UNKNOWN) return UNKNOWN;
  if (typeof permutes !== 'boolean') throw wrongKind('"permutations"', 'a boolean', permutes ?? null);
  const given = [...asMap(members.get('for_each'), '"for_each"')];
  if (given.length === 0) throw new Fault('"for_each" may not be empty');
  if (given.some(([, list]) => list === UNKNOWN)) return UNKNOWN;
  const loops = given.map(([placeholder, list]) => ({
    placeholder,
    items: itemsOf(list, permutes && rules.takesMaps === true),
    isNull: isNull(list),
  }));
  if (!permutes && new Set(loops.filter((loop) => !loop.isNull).map(({ items }) => items.length)).size > 1) {
    throw new Fault('without permutations, the lists in "for_each" must be of one length');
  }
  if (loops.some(({ items }) => items.length === 0)) return [];
  const count = loops.reduce((total, { items }) => (permutes ? total * items.length : items.length), 1);
  if (count > limits.repeatItems) throw new Fault(`the result would pass the limit of ${limits.repeatItems} items`);
  const template = members.get('template') ?? null;
  const weight = count * (weigh(template) + limits.memberWeight);
  checkWeight(weight);
  checkSearch(weight * loops.length);
  inStep((step) => step.checkRoom(count * footprint(template)));
  const filler = new Filler(weight);
  const perSlice = Math.ceil((SLICE_WEIGHT * count) / weight / loops.length);
  const copies: Value[] = [];
  for (let index = 0; index < count; index++) {
    let period = count;
    const bindings = loops.map(({ placeholder, items }): Binding => {
      period /= items.length;
      return [placeholder, items[permutes ? Math.floor(index / period) % items.length : index] ?? null];
    });
    copies.push(filler.fill(template, bindings));
    if (copies.length % perSlice === 0) yield;
  }
  return copies;
}

const repeater = (rules: Rules): TemplateFunction => ({
  description: 'Makes a list of copies of a template, one for each item or combination of items.',
  check: mapOf(['for_each', 'template']),
  apply: (argument) => inSlices(argument, () => repeat(asMap(argument), rules)),
});

export const repeatLists = repeater({});
export const repeatMaps = repeater({ takesMaps: true });
export const repeatSideBySide = repeater({ takesMaps: true, takesPermutations: true });
