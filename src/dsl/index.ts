// `convect/dsl`: stacks in TypeScript.
export { type Component, type ComponentOptions, component, provider, transform } from './component.js';
export type { Dependency, Resource, ResourceDraft, ResourceOptions } from './declarations.js';
export { fn, type UrlParts } from './functions.js';
export * from './inputs.js';
export { float, verbatim } from './ref.js';
export {
  type ResourceType,
  resource,
  resourceType,
} from './resource.js';
export {
  type Constraint,
  condition,
  type OutputOptions,
  output,
  type ParameterOptions,
  parameter,
} from './sections.js';
export { type Deployed, puppet, type SoftwareStep, script } from './software.js';
export { type Stack, type StackSettings, stack } from './stack.js';
export { synth } from './synth/index.js';
export * from './types/index.js';
