// The projects that an image is shared with.

import { Collection } from '../core/collection.js';
import type { Doc } from '../core/store.js';
import { glanceDialect } from './dialect.js';

export const members: Collection = new Collection<Doc>({
  dialect: glanceDialect,
  kind: 'image_members',
  singular: 'member',
  title: 'member',
  access: 'admin',
  operations: [],
  fields: {},
  view: () => ({ id: undefined, schema: '/v2/schemas/member' }),
});
