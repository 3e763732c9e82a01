// HOT's functions.
import type { Anything, Condition, Data, Flag, List, Mapping, Numeric, Ref, Resolved, Text } from './inputs.js';
import { refOf, verbatim } from './ref.js';
import { copyOf } from './scope.js';
import type { Shape } from './terms.js';

type MapRef = Ref<Record<string, Anything>>;

export interface UrlParts {
  readonly scheme?: Text;
  readonly username?: Text;
  readonly password?: Text;
  readonly host?: Text;
  readonly port?: Numeric;
  readonly path?: Text;
  readonly query?: Mapping;
  readonly fragment?: Text;
}

const call = (name: string, argument: unknown, shape?: Shape): Ref =>
  refOf({ kind: 'call', name, argument: copyOf(argument), shape });

const replacer =
  (name: string) =>
  (template: Text, params: Mapping): Ref<string> =>
    call(name, { template, params }, 'string');

function strSplit(separator: Text, text: Text): Ref<string[]>;
function strSplit(separator: Text, text: Text, index: Numeric): Ref<string>;
function strSplit(...given: unknown[]): Ref {
  return call('str_split', given, given.length > 2 ? 'string' : 'texts');
}

function choose<A extends Data>(test: Condition, whenTrue: A): Ref<Resolved<A>>;
function choose<A extends Data, B extends Data>(test: Condition, whenTrue: A, whenFalse: B): Ref<Resolved<A | B>>;
function choose(test: Condition, ...branches: Data[]): Ref {
  return call('if', [test, ...branches]);
}

/** Loops inside loops need placeholders of their own. */
let loopDepth = 0;

function each(list: List | Mapping, makeItem: (item: Ref<string>) => Data): Ref<Anything[]> {
  const placeholder = `<%item${++loopDepth}%>`;
  try {
    return call('repeat', { for_each: { [placeholder]: list }, template: makeItem(verbatim(placeholder)) });
  } finally {
    loopDepth--;
  }
}

export const fn = {
  /** The text of a file. A string is a path from the stack's folder; in a package use `new URL(path, import.meta.url)`. */
  getFile: (file: string | URL): Ref<string> => call('get_file', file, 'string'),
  listJoin: (separator: Text, ...lists: List[]): Ref<string> => call('list_join', [separator, ...lists], 'string'),
  strSplit,
  strReplace: replacer('str_replace'),
  /** Each placeholder must occur. */
  strReplaceStrict: replacer('str_replace_strict'),
  /** Each placeholder must occur, and have a value that is not empty. */
  strReplaceVstrict: replacer('str_replace_vstrict'),
  digest: (algorithm: Text, text: Text): Ref<string> => call('digest', [algorithm, text], 'string'),
  makeUrl: (parts: UrlParts): Ref<string> => call('make_url', parts, 'string'),
  /** One item for each string of a list, or each key of a map. */
  each,
  repeat: (loop: { for_each: Mapping; template: Data; permutations?: Flag }): Ref<Anything[]> => call('repeat', loop),
  listConcat: (...lists: List[]): Ref<Anything[]> => call('list_concat', lists),
  listConcatUnique: (...lists: List[]): Ref<Anything[]> => call('list_concat_unique', lists),
  /** The list without the unwanted values. */
  filter: (unwanted: List, list: List): Ref<Anything[]> => call('filter', [unwanted, list]),
  mapMerge: (...maps: Mapping[]): MapRef => call('map_merge', maps),
  mapReplace: (map: Mapping, changes: { keys?: Mapping; values?: Mapping }): MapRef =>
    call('map_replace', [map, changes]),
  yaql: (expression: Text, data: Data): Ref => call('yaql', { expression, data }),
  resourceFacade: (member: Text): Ref => call('resource_facade', member),

  /** With no `whenFalse`, the member or item that it stands for is then left out. */
  if: choose,
  equals: (left: Data, right: Data): Ref<boolean> => call('equals', [left, right], 'boolean'),
  contains: (item: Data, list: List): Ref<boolean> => call('contains', [item, list], 'boolean'),
  not: (test: Condition): Ref<boolean> => call('not', test, 'boolean'),
  and: (...tests: Condition[]): Ref<boolean> => call('and', tests, 'boolean'),
  or: (...tests: Condition[]): Ref<boolean> => call('or', tests, 'boolean'),

  /** Any function, with its argument as HOT writes it: `fn.call('get_attr', ['declared_later', 'name'])`. */
  call: (name: string, argument: Data): Ref => call(name, argument),
};
