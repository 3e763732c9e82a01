export { draftOf } from './drafting.js';
export { COUNTERPARTS, LOOKUP_KINDS } from './provider/index.js';
export { questionOf, type Selection, select } from './selection.js';
export { readState, type State } from './state.js';
export { ROOT_FILE, type Written, writeTemplates } from './templates.js';
