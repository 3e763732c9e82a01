import { randomInt } from 'node:crypto';
import {
  dataLoss,
  defineResource,
  fromPlain,
  isUnknown,
  type Planned,
  prop,
  secret,
  unwrap,
} from '../../plugin/index.js';
import { effectHandlers } from '../shared/effects.js';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const CLASSES: Record<string, string> = {
  lettersdigits: LOWER + UPPER + DIGITS,
  letters: LOWER + UPPER,
  lowercase: LOWER,
  uppercase: UPPER,
  digits: DIGITS,
  hexdigits: `${DIGITS}ABCDEF`,
  octdigits: '01234567',
};

function generate(length: number, sources: readonly { characters: string; min: number }[]): string {
  const draw = (characters: string, count: number): string[] => {
    const distinct = [...new Set(characters)];
    return Array.from({ length: count }, () => distinct[randomInt(distinct.length)] ?? '');
  };
  const required = sources.flatMap(({ characters, min }) => draw(characters, min));
  const rest = draw(
    sources.map(({ characters }) => characters).join('') || CLASSES.lettersdigits || '',
    length - required.length,
  );
  for (const character of required) rest.splice(randomInt(rest.length + 1), 0, character);
  return rest.join('');
}

const minimum = prop.integer('The fewest characters to take from it.').default(1).range({ min: 1, max: 512 });
const className = prop.string('A named set of characters.').oneOf(...Object.keys(CLASSES));

export const randomString = defineResource({
  type: 'OS::Heat::RandomString',
  description: 'A random string, such as a password. It is a secret, and stays the same until a property changes.',
  local: true,
  ...effectHandlers({ delete: dataLoss('Its value is lost.') }),
  properties: {
    length: prop.integer('The number of characters.').default(32).range({ min: 1, max: 512 }),
    sequence: className.deprecated('Use character_classes.'),
    character_classes: prop
      .list(
        'Named sets of characters to draw from.',
        prop.object('A set.', { class: className.default('lettersdigits'), min: minimum }),
      )
      .default([{ class: 'lettersdigits', min: 1 }]),
    character_sequences: prop.list(
      'Your own sets of characters to draw from.',
      prop.object('A set.', { sequence: prop.string('The characters.').required().length({ min: 1 }), min: minimum }),
    ),
    salt: prop.string('Change it to get a new string. It has no effect on which.'),
  },
  attributes: {
    value: { kind: 'string', description: 'The string.', secret: true, compute: ({ data }) => data.value },
  },
  referenceId: ({ data }) => secret(fromPlain(data.value)),
  handover: {
    asksHeat: ['value'],
    adopt({ inherited: { data, attributes }, keep }) {
      const value = data.value ?? attributes.value;
      if (typeof value !== 'string') throw new Error('its value is missing.');
      keep({ value });
    },
    abandon: ({ data }) => ({ value: data.value as string | undefined }),
  },
  translate(values) {
    const [sequence, classes] = [values.get('sequence'), unwrap(values.get('character_classes') ?? null)];
    if (!sequence) return values;
    const translated = new Map(values).set('character_classes', [
      ...(Array.isArray(classes) ? classes : []),
      fromPlain({ class: sequence }),
    ]);
    translated.delete('sequence');
    return translated;
  },
  check({ properties: { length, character_classes, character_sequences = [] }, report }) {
    const minimums = (sets: Planned<{ min: number }[]>): number =>
      isUnknown(sets)
        ? 0
        : sets.reduce((sum: number, set) => sum + (isUnknown(set) || isUnknown(set.min) ? 0 : set.min), 0);
    const least = minimums(character_classes) + minimums(character_sequences);
    if (!isUnknown(length) && least > length)
      report.error('length', `The minimums add up to ${least}, which is more than the length.`);
  },
  create({ properties: { length, character_classes, character_sequences = [] }, record }) {
    const classes = character_classes.map(({ class: name, min }) => ({ characters: CLASSES[name] ?? '', min }));
    const sequences = character_sequences.map(({ sequence, min }) => ({ characters: sequence, min }));
    return record({ data: { value: generate(length, [...sequences, ...classes]) } });
  },
});
