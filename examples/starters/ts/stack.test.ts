import { checkStack, defineTests } from 'convect/testing';
import template from './stack.js';

export default defineTests({
  'a larger flavor resizes the server': () =>
    checkStack({
      template,
      expect: { plan: { server: 'create' }, outputs: { url: 'http://10.10.0.10/' } },
      updates: [{ parameters: { flavor: 'm1.small' }, expect: { plan: { server: 'update', '*': 'none' } } }],
    }),

  'an unknown image is refused': () =>
    checkStack({ template, parameters: { image: 'no-such-image' }, expect: { error: 'no-such-image' } }),
});
