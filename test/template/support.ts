import {
  bindParameters,
  evaluate,
  fromPlain,
  parseDocument,
  readTemplate,
  toPlain,
  UNKNOWN,
} from '../../src/template/index.js';

export const SEEDED = { seed: 20130523, numRuns: 300 };

export function collector() {
  const problems = [];
  const of = (severity) => () =>
    problems.filter((problem) => problem.severity === severity).map(({ message }) => message);
  return { problems, report: (problem) => problems.push(problem), errors: of('error'), warnings: of('warning') };
}

/** Reads YAML text, or the sections of a template in the newest version. */
export function read(source) {
  const seen = collector();
  const isCfn = source.AWSTemplateFormatVersion !== undefined;
  const document =
    typeof source === 'string'
      ? parseDocument(source, 'main.yaml', seen.report)
      : fromPlain(isCfn ? source : { heat_template_version: 'wallaby', ...source });
  return { ...seen, template: readTemplate(document ?? null, 'main.yaml', seen.report) };
}

export function bind(sections, given = {}, more = {}) {
  const seen = read(sections);
  const binding = { given: fromPlain(given), defaults: new Map(), missing: 'error', placeOf: () => undefined, ...more };
  return { ...seen, ...bindParameters({ template: seen.template, report: seen.report, ...binding }) };
}

export const scopeOf = (template, parameters = {}, more = {}) => ({
  template,
  parameters: fromPlain(parameters),
  conditions: new Map(),
  file: () => undefined,
  reference: (name) => `id-of-${name}`,
  attribute: (name, attribute, path) => [name, attribute, ...path].join('/'),
  allAttributes: () => UNKNOWN,
  facade: () => undefined,
  availabilityZones: () => ['nova'],
  ...more,
});

/** Evaluates a value as an output of a template with these sections. */
export function run(value, parameters = {}, sections = {}) {
  const outputs = sections.AWSTemplateFormatVersion
    ? { Outputs: { o: { Value: value } } }
    : { outputs: { o: { value } } };
  const { template } = read({ ...sections, ...outputs });
  return evaluate(template.outputs.get('o').value, scopeOf(template, parameters));
}

export const plain = (...args) => toPlain(run(...args));
export const param = (...path) => ({ get_param: path });
