// Functions that read parameters, resources, files and mappings.
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import type { Scope, TemplateFunction } from '../model.js';
import { pythonText } from '../values/python.js';
import { isMap, Secret, selectPath, UNKNOWN, unwrap, type Value } from '../values/value.js';
import { asList, asText, listOf, secretIf, whole } from './arguments.js';

export function resourceName(value: Value | undefined, { template }: Scope): string {
  const name = asText(value, 'the name of the resource');
  if (template.resources.has(name)) return name;
  const hint = template.parameters.has(name) ? `"${name}" is a parameter.` : suggest(name, template.resources.keys());
  throw new Fault((quote) => `unknown resource ${quote(name)}`, hint);
}

export const getParam: TemplateFunction = {
  description: 'Gives the value of a parameter, or the part of it that a path of keys and indexes leads to.',
  apply(argument, { scope }) {
    const [first = null, ...path] = Array.isArray(unwrap(argument)) ? asList(argument) : [argument];
    if (first === UNKNOWN) return UNKNOWN;
    const name = asText(first, 'the name of the parameter');
    const value = scope.parameters.get(name);
    if (value === undefined) {
      const about = { code: 'undeclared-parameter', subject: name };
      throw new Fault((quote) => `unknown parameter ${quote(name)}`, suggest(name, scope.parameters.keys()), about);
    }
    const selected = selectPath(value, path);
    return secretIf(first instanceof Secret, selected === undefined ? '' : selected);
  },
};

/** `Ref`, where it does not name a resource. */
export const ref: TemplateFunction = {
  description: 'Gives the value of a parameter, or the reference of a resource.',
  apply: whole((argument, { scope: { parameters, template } }) => {
    const name = asText(argument, 'the name');
    const value = parameters.get(name);
    if (value !== undefined) return value;
    if (template.resources.has(name)) throw new Fault((quote) => `the resource ${quote(name)} cannot be read here`);
    const suggestion = suggest(name, parameters.keys()) ?? suggest(name, template.resources.keys());
    throw new Fault((quote) => `unknown parameter or resource ${quote(name)}`, suggestion);
  }),
};

export const getResource: TemplateFunction = {
  description: 'Gives the reference of a resource, which is usually its id.',
  reads: 'resource',
  apply: whole((argument, { scope }) => scope.reference(resourceName(argument, scope))),
};

function attributeReader(check: TemplateFunction['check'], handsPathOn: boolean): TemplateFunction {
  return {
    description: 'Gives an attribute of a resource.',
    reads: 'attribute',
    check,
    apply: whole((argument, { scope }) => {
      const [first, second = null, ...path] = asList(argument);
      const resource = resourceName(first, scope);
      if (second === null) return scope.allAttributes(resource);
      const name = asText(second, 'the name of the attribute');
      if (handsPathOn) return scope.attribute(resource, name, path);
      return selectPath(scope.attribute(resource, name, []), path) ?? null;
    }),
  };
}

const namesAttribute = listOf('[resource, attribute, key or index, ...]', 2, Infinity);
export const getAttrThenSelect = attributeReader(namesAttribute, false);
export const getAttr = attributeReader(namesAttribute, true);
export const getAttrOrAll = attributeReader(listOf('[resource, attribute, key or index, ...]', 1, Infinity), true);
export const cfnGetAtt = attributeReader(listOf('[resource, attribute]', 2), false);

export const getFile: TemplateFunction = {
  // OpenStack's interoperability tests compare this sentence.
  description: 'A function for including a file inline.',
  apply: whole((argument, { scope }) => {
    const name = asText(argument, 'the name of the file');
    const text = scope.file(name);
    if (text !== undefined) return text;
    const suggestion = 'A path is relative to the template that names it, and the file must be UTF-8 text.';
    throw new Fault((quote) => `cannot find or read the file ${quote(name)}`, suggestion, {
      code: 'missing-file',
      subject: name,
    });
  }),
};

const FACADE_MEMBERS = ['metadata', 'deletion_policy', 'update_policy'] as const;

function facadeReader(names: readonly string[]): TemplateFunction {
  const memberOf = (argument: Value): (typeof FACADE_MEMBERS)[number] => {
    const member = FACADE_MEMBERS[names.indexOf(asText(argument, 'the argument'))];
    if (member === undefined) throw new Fault(`the argument must be one of ${names.join(', ')}`);
    return member;
  };
  return {
    description: 'Gives the metadata or a policy of the resource that this template provides.',
    check: memberOf,
    apply(argument, { scope }) {
      const value = scope.facade(memberOf(argument));
      if (value === undefined) throw new Fault('it works only in a nested template');
      return value;
    },
  };
}

export const resourceFacade = facadeReader(FACADE_MEMBERS);
export const cfnResourceFacade = facadeReader(['Metadata', 'DeletionPolicy', 'UpdatePolicy']);

export const getAZs: TemplateFunction = {
  description: 'Gives the names of the availability zones.',
  apply: (_, { scope }) => scope.availabilityZones(),
};

export const findInMap: TemplateFunction = {
  description: 'Gives a value from the Mappings section.',
  check: listOf('[mapping, key, second key]', 3),
  apply: whole((argument, { scope }) =>
    asList(argument).reduce((holder: Value, step) => {
      if (!isMap(holder)) throw wrongKind('each level of a mapping', 'a map', holder);
      const key = pythonText(step);
      const member = holder.get(key);
      if (member !== undefined) return member;
      throw new Fault((quote) => `the mappings have no ${quote(key)}`, suggest(key, holder.keys()));
    }, scope.template.mappings),
  ),
};
