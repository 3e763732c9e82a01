import { posix } from 'node:path';
import { load } from 'js-yaml';
import { expect } from 'vitest';
import { solveTosca } from '../../src/authoring/tosca/solve.js';
import { validate } from '../../src/runtime/index.js';
import { translate } from '../../src/tosca/index.js';

export const flavor = (name, vcpus, ram, disk) => ({ id: `id-${name}`, name, vcpus, ram, disk });
export const image = (name, more = {}) => ({ id: name, name, ...more });

export const OFFER = {
  flavors: [
    flavor('large', 4, 8192, 80),
    flavor('tiny', 1, 512, 1),
    flavor('small', 1, 2048, 20),
    flavor('medium', 2, 4096, 40),
  ],
  images: [
    image('debian-12'),
    image('ubuntu-20.10'),
    image('ubuntu-20.1'),
    image('jammy', { os_distro: 'ubuntu', os_version: '22.04.3' }),
  ],
  networks: { private: ['private'], subnets: ['private-subnet'], public: ['public'] },
  room: {},
};

export const service = (node_templates, topology = {}, top = {}) => ({
  tosca_definitions_version: 'tosca_simple_yaml_1_3',
  ...top,
  topology_template: { node_templates, ...topology },
});

export const compute = (host = {}, os = {}, more = {}) => ({
  type: 'Compute',
  capabilities: { host: { properties: host }, os: { properties: os } },
  ...more,
});

export const software = (host, operations = { create: 'run.sh' }, ...requirements) => ({
  type: 'SoftwareComponent',
  requirements: [...(host ? [{ host }] : []), ...requirements],
  interfaces: { Standard: operations },
});

export const hostWith = (...properties) => ({ node_filter: { capabilities: [{ host: { properties } }] } });

const textOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 2));

export function sourceOf(template, others = {}) {
  const all = { 'run.sh': '#!/bin/sh\ntrue\n', ...others };
  const files = {
    resolve: (name, from) => posix.join(posix.dirname(from), name),
    read: async (name) => (name in all ? textOf(all[name]) : Promise.reject(new Error('there is no such file'))),
    profile: async (name) => Object.keys(all).find((file) => all[file].profile === name),
  };
  return { file: 'main.yaml', text: textOf(template), files, input: { files: {} } };
}

export const attempt = (template, { files, offer, ...more } = {}) =>
  translate({ ...sourceOf(template, files), offer: { ...OFFER, ...offer }, ...more });

export const errorsOf = async (template, options) =>
  (await attempt(template, options)).diagnostics.filter(({ severity }) => severity === 'error');

/** The HOT, which must validate. */
export async function solved(template, options) {
  const { hot, diagnostics } = await attempt(template, options);
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  const nested = Object.fromEntries(Array.from(hot.nested, ([name, { text }]) => [name, text]));
  const checked = await validate({ template: 'hot.yaml', files: { 'hot.yaml': hot.text, ...nested } });
  expect(checked.diagnostics).toEqual([]);
  const document = load(hot.text);
  return {
    ...document,
    text: hot.text,
    nested,
    choices: document.parameters?.tosca_solution?.default.choices,
    warnings: diagnostics,
  };
}

/** As `convect up` does it. */
export async function bringUp(target, name, source, options = {}) {
  const { stacks } = target;
  const { input } = await solveTosca(source, { cloud: await target.session(), stack: { name, stacks }, ...options });
  const { approval, diagnostics, changes } = await stacks.plan(name, { input });
  expect(diagnostics).toEqual([]);
  const stack = await target.wait(await stacks.up(name, { input }, { approval }));
  expect(stack.status, stack.reason).toMatch(/^(CREATE|UPDATE)_COMPLETE$/);
  return { ...stack, changes };
}
