// The oldest version of HOT that has all that a template uses.
import { findVersion, type Version, versions } from '../../template/expressions/versions.js';
import { termOf } from '../ref.js';
import type { Call } from '../terms.js';

export const HOT_VERSIONS = versions.filter(({ format }) => format === 'hot');
export const hotVersion = (name: string): Version | undefined => findVersion('heat_template_version', name);

/** The versions that brought more than a new function. */
export const SINCE = {
  start: '2013-05-23',
  attributePaths: '2014-10-16',
  allAttributes: '2015-10-15',
  jsonInText: '2015-10-15',
  conditions: '2016-10-14',
  externalId: '2016-10-14',
  computedPolicy: '2016-10-14',
  repeatOverMaps: '2016-10-14',
  modulo: '2017-02-24',
  permutations: '2017-09-01',
  tags: '2018-03-02',
  optionalIf: '2021-04-16',
} as const;

export function hasFunction(version: Version, name: string, inCondition: boolean): boolean {
  return 'description' in ((inCondition ? version.conditionFunctions : version.functions).get(name) ?? {});
}

function isScalar(value: unknown): boolean {
  const term = termOf(value);
  return term ? term.shape !== undefined && term.shape !== 'texts' : typeof value !== 'object' || value === null;
}

const isTexts = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isScalar) : termOf(value)?.shape === 'texts';
const isList = (value: unknown): boolean => Array.isArray(value) || isTexts(value);

/** False where the members are not known yet. */
const allMembers = (map: unknown, test: (member: unknown) => boolean): boolean =>
  !termOf(map) && (map instanceof Map ? [...map.values()] : Object.values(map ?? {})).every(test);

export const attributeVersion = (path: readonly unknown[]): string =>
  path.length === 0 ? SINCE.allAttributes : path.length > 1 ? SINCE.attributePaths : SINCE.start;

/** The version that a call's argument needs, or may need once it is known. */
export function argumentVersion({ name, argument }: Call): string {
  const items = Array.isArray(argument) ? argument : [];
  const { params, for_each, permutations } = (termOf(argument) ? {} : (argument ?? {})) as Record<string, unknown>;
  if (name === 'get_attr') return attributeVersion(items.slice(1));
  if (name === 'if' && items.length === 2) return SINCE.optionalIf;
  if (name === 'list_join' && !(items.length === 2 && isTexts(items[1]))) return SINCE.jsonInText;
  if (name === 'str_replace' && !allMembers(params, isScalar)) return SINCE.jsonInText;
  if (name === 'repeat' && permutations !== undefined) return SINCE.permutations;
  if (name === 'repeat' && !allMembers(for_each, isList)) return SINCE.repeatOverMaps;
  return SINCE.start;
}
