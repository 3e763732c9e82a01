import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { attr, group, hot, param, value } from '../support/templates.js';

const isFirst = { equals: [param('index'), '0'] };
const sources = { r0: value('zero'), r1: value('one') };

test.for([
  ['a name that a parameter gives', { reader: value(attr({ list_join: ['', ['r', param('index')]] }, 'value')) }],
  ['a branch', { reader: value({ if: [isFirst, attr('r0', 'value'), attr('r1', 'value')] }) }],
  [
    'a condition',
    {
      zero: { ...value(attr('r0', 'value')), condition: isFirst },
      one: { ...value(attr('r1', 'value')), condition: { not: isFirst } },
    },
  ],
])('members of one template each get their own dependencies, through %s', async ([, readers]) => {
  await using sandbox = await startSandbox();
  const files = { 'member.yaml': hot({ ...readers, ...sources }, {}, { parameters: { index: { type: 'string' } } }) };
  const template = hot({ all: group(2, { type: 'member.yaml', properties: { index: '%index%' } }) });
  const { resources } = await sandbox.up('web', template, { files });
  const needed = resources.filter(({ required_by }) => required_by.length > 0).map(({ path }) => path);
  expect(needed.sort()).toEqual(['all/0/r0', 'all/1/r1']);
});
