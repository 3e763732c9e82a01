// The versions of the language, and what each has.
import * as collections from '../functions/collections.js';
import * as logic from '../functions/logic.js';
import * as lookups from '../functions/lookups.js';
import { cidr, makeUrl } from '../functions/network.js';
import { repeatLists, repeatMaps, repeatSideBySide } from '../functions/repeat.js';
import * as replace from '../functions/replace.js';
import * as text from '../functions/text.js';
import { yaql } from '../functions/yaql.js';
import type { TemplateFunction } from '../model.js';

/** A function that the compiler expands itself. */
export interface Macro {
  readonly description: string;
  readonly macro: 'if' | 'optional-if' | 'sub';
}

/** A name that is refused rather than taken for data. */
export interface Removed {
  readonly replacement: string;
}

export type Functions = ReadonlyMap<string, TemplateFunction | Macro | Removed>;

export interface Version {
  /** The key that names the version in a template. */
  readonly key: string;
  readonly date: string;
  readonly release?: string;
  readonly format: 'hot' | 'cfn';
  readonly functions: Functions;
  /** Empty where the version has no conditions. */
  readonly conditionFunctions: Functions;
}

type Table = Record<string, TemplateFunction | Macro | Removed>;

const choose: Macro = { macro: 'if', description: 'Gives one of two values, by a condition.' };

const sharedWithCfn: Table = {
  Ref: lookups.ref,
  'Fn::GetAZs': lookups.getAZs,
  'Fn::Select': collections.select,
  'Fn::Join': text.joinOne,
  'Fn::Split': text.cfnSplit,
  'Fn::Replace': replace.cfnReplace,
  'Fn::Base64': text.base64,
  'Fn::MemberListToMap': collections.memberListToMap,
  'Fn::ResourceFacade': lookups.cfnResourceFacade,
};

/** Each version of HOT, with what it changes. */
const hotChanges: readonly { date: string; release?: string; functions?: Table; conditions?: Table }[] = [
  {
    date: '2013-05-23',
    functions: {
      get_param: lookups.getParam,
      get_resource: lookups.getResource,
      get_attr: lookups.getAttrThenSelect,
      get_file: lookups.getFile,
      list_join: text.joinOne,
      str_replace: replace.replaceScalars,
      resource_facade: lookups.resourceFacade,
      ...sharedWithCfn,
    },
  },
  {
    date: '2014-10-16',
    functions: {
      get_attr: lookups.getAttr,
      Ref: { replacement: 'get_param or get_resource' },
      'Fn::GetAZs': { replacement: 'a parameter' },
      'Fn::Join': { replacement: 'list_join' },
      'Fn::Split': { replacement: 'str_split' },
      'Fn::Replace': { replacement: 'str_replace' },
      'Fn::Base64': { replacement: 'the text itself' },
      'Fn::MemberListToMap': { replacement: 'a json parameter' },
      'Fn::ResourceFacade': { replacement: 'resource_facade' },
    },
  },
  { date: '2015-04-30', functions: { repeat: repeatLists, digest: text.digest } },
  {
    date: '2015-10-15',
    functions: {
      get_attr: lookups.getAttrOrAll,
      list_join: text.joinMany,
      str_replace: replace.replaceJson,
      str_split: text.strSplit,
      'Fn::Select': { replacement: 'a path in get_param or get_attr' },
    },
  },
  { date: '2016-04-08', functions: { map_merge: collections.mapMerge } },
  {
    date: '2016-10-14',
    release: 'newton',
    functions: { repeat: repeatMaps, yaql, map_replace: collections.mapReplace, if: choose },
    conditions: { get_param: lookups.getParam, equals: logic.equals, not: logic.not, and: logic.and, or: logic.or },
  },
  {
    date: '2017-02-24',
    release: 'ocata',
    functions: { filter: collections.filter, str_replace_strict: replace.replaceStrict },
  },
  {
    date: '2017-09-01',
    release: 'pike',
    functions: {
      repeat: repeatSideBySide,
      make_url: makeUrl,
      list_concat: collections.listConcat,
      list_concat_unique: collections.listConcatUnique,
      str_replace_vstrict: replace.replaceVeryStrict,
      contains: collections.contains,
    },
    conditions: { yaql, contains: collections.contains },
  },
  { date: '2018-03-02', release: 'queens' },
  { date: '2018-08-31', release: 'rocky' },
  {
    date: '2021-04-16',
    release: 'wallaby',
    functions: { if: { macro: 'optional-if', description: 'Gives one of two values, or none, by a condition.' } },
  },
];

const tableOf = (...tables: (Table | undefined)[]): Functions =>
  new Map(tables.flatMap((table) => Object.entries(table ?? {})));

const cfnFunctions: Table = {
  ...sharedWithCfn,
  'Fn::FindInMap': lookups.findInMap,
  'Fn::GetAtt': lookups.cfnGetAtt,
  'Fn::Sub': { macro: 'sub', description: text.concatenate.description },
  'Fn::Cidr': cidr,
};

export const versions: readonly Version[] = [
  {
    key: 'AWSTemplateFormatVersion',
    date: '2010-09-09',
    format: 'cfn',
    functions: tableOf(cfnFunctions, { 'Fn::If': choose }),
    conditionFunctions: tableOf({
      Ref: lookups.ref,
      'Fn::FindInMap': lookups.findInMap,
      'Fn::Equals': logic.equals,
      'Fn::Not': logic.cfnNot,
      'Fn::And': logic.and,
      'Fn::Or': logic.or,
    }),
  },
  {
    key: 'HeatTemplateFormatVersion',
    date: '2012-12-12',
    format: 'cfn',
    functions: tableOf(cfnFunctions),
    conditionFunctions: tableOf(),
  },
  ...hotChanges.map(({ date, release }, index): Version => {
    const changes = hotChanges.slice(0, index + 1);
    return {
      key: 'heat_template_version',
      date,
      release,
      format: 'hot',
      functions: tableOf(...changes.map(({ functions }) => functions)),
      conditionFunctions: tableOf(...changes.map(({ conditions }) => conditions)),
    };
  }),
];

export function findVersion(key: string, name: string): Version | undefined {
  return versions.find((version) => version.key === key && (version.date === name || version.release === name));
}

/** The versions as Heat's API lists them, such as `heat_template_version.2016-10-14`. */
export const templateVersions: readonly { version: string; type: 'hot' | 'cfn'; aliases: string[] }[] = versions.map(
  ({ key, date, release, format }) => ({
    version: `${key}.${date}`,
    type: format,
    aliases: release ? [`${key}.${release}`] : [],
  }),
);

/** The functions of a version or an alias among `templateVersions`; `undefined` where there is no such version. */
export function functionsOf(
  name: string,
  { conditions = false }: { readonly conditions?: boolean } = {},
): { name: string; description: string }[] | undefined {
  const [, key = '', label = ''] = /^(\w+)\.(.*)$/.exec(name) ?? [];
  const version = findVersion(key, label);
  if (!version) return undefined;
  const functions = new Map([...version.functions, ...(conditions ? version.conditionFunctions : [])]);
  return [...functions].flatMap(([name, entry]) =>
    'description' in entry ? [{ name, description: entry.description }] : [],
  );
}
