// References: values that are only known at apply time.

import { globalState } from './global-state.js';
import type { Ref, Step } from './inputs.js';
import { ProgramError } from './site.js';
import type { Term } from './terms.js';

const TERM = Symbol.for('convect.dsl.term');
/** Unicode keeps these two characters for a program's own use. */
const TOKEN = /\ufdd0Ref(\d+)\ufdd1/;
const DAMAGED_TOKEN = /[\ufdd0\ufdd1]|%EF%B7%9[01]/;

const IN_TEXT = 'To make text of it, put it in a template literal.';
const IN_LOOP = 'To loop over it, use fn.each or a ResourceGroup, or make it a constant of the program.';
const ADVICE: readonly [members: RegExp, advice: string][] = [
  [/^(map|flatMap|forEach|entries)$/, IN_LOOP],
  [/^split$/, 'Use fn.strSplit.'],
  [/^join$/, 'Use fn.listJoin.'],
  [/^replace(All)?$/, 'Use fn.strReplace.'],
  [/^includes$/, 'Use fn.contains.'],
  [/^concat$/, 'Use fn.listConcat, or a template literal.'],
  [/^toJSON$/, `${IN_TEXT} A list or a map becomes JSON there.`],
];

export const termOf = (value: unknown): Term | undefined => (value as { [TERM]?: Term } | null | undefined)?.[TERM];

export function describe(term: Term): string {
  if (term.kind === 'attribute') return `An attribute of "${term.name}"`;
  if ('owner' in term) return `The ${term.kind} "${term.name}"`;
  return term.kind === 'call' ? `The result of ${term.name}` : 'This value';
}

export const notKnownYet = (term: Term, advice: string): string =>
  `${describe(term)} is only known at apply time. ${advice}`;

function adviceOn(member: string): string {
  const isMethod = member in String.prototype || member in Array.prototype || member in Number.prototype;
  const general = isMethod ? `For "${member}", use fn.yaql.` : `To read a part of it, use .at('${member}').`;
  return ADVICE.find(([members]) => members.test(member))?.[1] ?? general;
}

/** A reference, with more `members`. Any use that needs its value throws. */
export function refOf<T, M extends object = object>(term: Term, members?: M): Ref<T> & M {
  let token: string | undefined;
  const refuse = (advice: string): never => {
    throw new ProgramError(notKnownYet(term, advice));
  };
  const asToken = (): string => {
    if (term.kind === 'verbatim') return term.value;
    token ??= `\ufdd0Ref${globalState.embedded.push(term) - 1}\ufdd1`;
    return token;
  };
  const own = {
    ...members,
    [TERM]: term,
    [Symbol.iterator]: () => refuse(`${IN_LOOP} To add to it, use fn.listConcat.`),
    [Symbol.toPrimitive]: (hint: string) =>
      hint === 'string' ? asToken() : refuse(`${IN_TEXT} To compare it, use fn.equals; to calculate, fn.yaql.`),
    toString: asToken,
    at: (...path: Step[]): Ref =>
      term.kind === 'parameter' || term.kind === 'attribute'
        ? refOf({ ...term, path: [...term.path, ...path], shape: undefined })
        : refuse('Only parameters and attributes have .at(). Use fn.yaql.'),
  };
  return new Proxy(own, {
    get(target, key) {
      // `await` asks every value for "then".
      if (typeof key === 'symbol' || key === 'then' || key in target) return Reflect.get(target, key);
      return refuse(term.kind === 'resource' ? `For an attribute, use .attr.${key}.` : adviceOn(key));
    },
    set: () => refuse('To set a member of it, use fn.mapMerge.'),
    ownKeys: () => refuse('To add members to it, use fn.mapMerge. To loop over its keys, use fn.each.'),
  }) as unknown as Ref<T> & M;
}

/** Text as its literal parts, with the references that a template literal put between them. */
export function partsOf(text: string): (string | Term)[] {
  return text
    .split(TOKEN)
    .map((part, index) => (index % 2 === 0 ? part : (globalState.embedded[Number(part)] ?? part)));
}

/** Why a literal part of a text cannot be what its author meant. */
export function flawIn(literal: string): string | undefined {
  if (DAMAGED_TOKEN.test(literal))
    return 'A text was changed after a value that is only known at apply time was put into it. Use fn.strReplace, fn.strSplit, fn.makeUrl or fn.yaql.';
  if (literal.includes('[object Object]'))
    return 'An object was put into a text. Put in one of its members, or use fn.strReplace, which writes JSON. If "[object Object]" is meant, use verbatim().';
  return undefined;
}

/** A name, which the program must know. */
export function knownName(name: unknown): string {
  const term = termOf(name) ?? (typeof name === 'string' ? partsOf(name)[1] : undefined);
  if (typeof term === 'object')
    throw new ProgramError(notKnownYet(term, 'It cannot be part of a name. Use a constant, or the "name" property.'));
  if (typeof name !== 'string') throw new ProgramError('The first argument must be a name.');
  const flaw = flawIn(name);
  if (flaw) throw new ProgramError(flaw);
  return name;
}

/** A number that stays a float although it is whole: `float(1)` is 1.0. */
export const float = (value: number): Ref<number> => refOf({ kind: 'float', value, shape: 'number' });

/** Text that is written as it is, with no search for references or mistakes. */
export const verbatim = (value: string): Ref<string> => refOf({ kind: 'verbatim', value, shape: 'string' });
