export { completed } from './complete.js';
export { type Sorted, sorted } from './counterparts.js';
export { readState, type State } from './state.js';
