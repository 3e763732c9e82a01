// Properties that several kinds of rule have.
import { prop } from '../../plugin/index.js';

const operator = prop.string('How to compare.').oneOf('le', 'ge', 'eq', 'lt', 'gt', 'ne');

export const comparison = {
  comparison_operator: operator.updatable(),
  threshold: prop.number('The value to compare with.').required().updatable(),
};

export const evaluationPeriods = prop.integer('How many periods in a row must cross the threshold.').updatable();

export const filters = prop
  .list(
    'Tests that must all pass.',
    prop.object('A test.', {
      field: prop.string('What to test.'),
      type: prop
        .string('How to read "value".')
        .default('string')
        .oneOf('integer', 'float', 'string', 'boolean', 'datetime'),
      op: operator,
      value: prop.string('What to compare it with.'),
    }),
  )
  .updatable();
