// `convect/plugin`: all that a resource type may use.
export * from '../openstack/cloud.js';
export { pythonJson, stringifyJson } from '../template/json-text.js';
export { pythonText } from '../template/python.js';
export { type Infer, Prop, type PropertySchema, type Props, prop } from '../template/schema.js';
export { suggest } from '../template/suggest.js';
export * from '../template/value.js';
export { dumpYaml } from '../template/yaml-dump.js';
export * from './attribute.js';
export * from './context.js';
export * from './deployment.js';
export * from './extension.js';
export * from './guest.js';
export * from './nested.js';
export * from './notice.js';
export * from './resource-type.js';
export * from './signal.js';
export * from './software-config.js';
export * from './wait.js';
