export * from './bundle.js';
export type { Lookup } from './check-constraint.js';
export { decodeValue, encodeValue } from './codec.js';
export * from './constraint.js';
export * from './diagnostic.js';
export { parseDocument } from './document.js';
export { type Environment, readEnvironment, registryFiles } from './environment.js';
export { checkConditions, evaluate, isEnabled } from './evaluate.js';
export type { EventSink } from './event-sinks.js';
export { parseJson } from './json.js';
export { pythonJson, stringifyJson } from './json-text.js';
export { limits } from './limits.js';
export { diagnosticLine, formatDiagnostic, locate } from './locate.js';
export * from './model.js';
export { type Origin, originsFileOf } from './origins.js';
export {
  AS_GIVEN_TAG,
  bindParameters,
  INHERITED_TAG,
  OPTIONAL_TAG,
  parameterText,
  pseudoParameters,
  stackArn,
} from './parameters.js';
export { conformProperties, type PropertyLookup, setPath, translateProperties } from './properties.js';
export { pythonText } from './python.js';
export { readTemplate } from './read-template.js';
export { type Reference, referencesOf } from './references.js';
export { isTemplateName, type Mapping, Registry } from './registry.js';
export * from './schema.js';
export * from './suggest.js';
export * from './value.js';
export { functionsOf, templateVersions } from './versions.js';
export { dumpTemplate, dumpYaml } from './yaml-dump.js';
