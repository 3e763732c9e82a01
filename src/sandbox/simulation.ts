import { commonDialect } from './core/dialect.js';
import type { Service } from './core/service.js';

/** Only an entry in the catalog. It tells clients that no guest runs in this cloud's servers. */
export const simulation: Service = {
  type: 'simulation',
  name: 'sandbox',
  prefix: '/simulation',
  endpoint: '',
  root: '',
  dialect: commonDialect,
  discovery: [],
  collections: [],
  routes: [],
};
