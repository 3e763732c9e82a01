import { commonDialect, type Dialect } from '../core/dialect.js';
import { text } from '../core/fields.js';
import { isoMicroseconds } from '../core/values.js';

export const manilaDialect: Dialect = {
  ...commonDialect,
  listsOwnProject: true,
  stamp: (before) => ({ created_at: before?.created_at ?? isoMicroseconds() }),
};

export const optional = text().default(null);
export const named = { name: optional, description: optional };
