import type { TemplateFunction } from '../model.js';
import { mapOf } from './arguments.js';

export const yaql: TemplateFunction = {
  description: 'Evaluates a yaql expression on some data.',
  check: mapOf(['expression'], ['data']),
  apply() {
    throw new Error('yaql is not available yet');
  },
};
