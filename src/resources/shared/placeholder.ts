import type { ResourceType } from '../../plugin/index.js';
import { none } from '../heat/none.js';

/** A type whose API is gone, and which Heat keeps so that templates with it still run. */
export function placeholder(type: string, advice: string): ResourceType {
  return {
    ...none,
    type,
    description: 'Does nothing. It takes any property, and every attribute is null.',
    deprecated: `It does nothing. ${advice}`,
  };
}
