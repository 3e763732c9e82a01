export * from './constraints/constraint.js';
export * from './diagnostics/diagnostic.js';
export { Fault } from './diagnostics/fault.js';
export { type Origin, originsFileOf } from './diagnostics/origins.js';
export * from './diagnostics/suggest.js';
export { checkConditions, evaluate, isEnabled } from './expressions/evaluate.js';
export { hasFixedReferences, type Reference, referencesOf } from './expressions/references.js';
export { functionsOf, templateVersions } from './expressions/versions.js';
export { runJob } from './jobs.js';
export { limits } from './limits.js';
export * from './model.js';
export * from './read/bundle.js';
export { type Environment, readEnvironment, registryFiles } from './read/environment.js';
export type { EventSink } from './read/event-sinks.js';
export { isTemplateName, type Mapping, Registry } from './read/registry.js';
export { readTemplate } from './read/template.js';
export { expectationOf, type Lookup } from './schema/check-constraint.js';
export { LIFECYCLE } from './schema/lifecycle.js';
export {
  AS_GIVEN_TAG,
  bindParameters,
  INHERITED_TAG,
  OPTIONAL_TAG,
  parameterText,
  pseudoParameters,
  stackArn,
} from './schema/parameters.js';
export { conformProperties, type PropertyLookup, setPath, translateProperties } from './schema/properties.js';
export * from './schema/schema.js';
export { footprint, TooDeep } from './size.js';
export { parseDocument } from './syntax/document.js';
export { diagnosticLine, formatDiagnostic, locate } from './syntax/locate.js';
export { dumpTemplate, dumpYaml } from './syntax/yaml-dump.js';
export { decodeValue, encodeMember, encodeValue } from './values/codec.js';
export { parseJson, readJson } from './values/json.js';
export { isLazyList, jsonPieces, lazyMap, pythonJson, stringifyJson } from './values/json-text.js';
export { pythonText } from './values/python.js';
export type { Sliced } from './values/sliced.js';
export * from './values/value.js';
export { Budget, currentStep, isOverLimit, outsideStep } from './work/budget.js';
export { isOffloading, type JobReply, type JobRunner, offloadTo } from './work/offload.js';
export { inSlices, mapInSlices } from './work/slices.js';
