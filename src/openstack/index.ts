// Access to an OpenStack cloud.
export { onCall } from './call-log.js';
export * from './cloud.js';
export { type CloudConfig, CloudConfigError, SECRET_SETTINGS } from './config.js';
export { FairQueue } from './fair-queue.js';
export type { Login } from './login/keystone.js';
export { methodsOf } from './login/methods.js';
export { connect, type MayReach, type Session } from './session.js';
export { findCloudConfig, findCloudSettings, hasCloudEntry } from './settings/find.js';
