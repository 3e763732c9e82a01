// Access to an OpenStack cloud.
export * from './cloud.js';
export { type CloudConfig, CloudConfigError, findCloudConfig } from './config.js';
export type { Login } from './keystone.js';
export { connect, type MayReach, type Session } from './session.js';
