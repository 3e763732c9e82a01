import assert from 'node:assert/strict';
import { synth } from 'convect/dsl';
import { checkStack, defineTests } from 'convect/testing';
import { threeTier } from './three-tier.js';

export default defineTests({
  'the order of the zones does not matter': () =>
    assert.deepEqual(synth(threeTier(['east', 'west'], 1)), synth(threeTier(['west', 'east'], 1))),

  'one more server leaves the others alone': () =>
    checkStack({
      template: threeTier(['nova'], 1),
      updates: [
        {
          template: threeTier(['nova'], 2),
          expect: { plan: { 'web-nova-2': 'create', 'front-member-nova-2': 'create', 'web-nova-1': 'none' } },
        },
      ],
    }),
});
