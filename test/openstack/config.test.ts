import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';

/** An environment whose home folder has these files in .config/openstack. */
function home(files, variables = {}) {
  const HOME = mkdtempSync(join(tmpdir(), 'convect-config-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  mkdirSync(join(HOME, '.config/openstack'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(HOME, '.config/openstack', name), text);
  return { HOME, ...variables };
}

const CLOUDS = `
clouds:
  base: &base
    auth: {auth_url: 'https://id.example/v3', username: ann, password: 0123, tenant_name: shop}
    region-name: east
  prod:
    <<: *base
    verify: False
`;

test('nothing is configured until a cloud is named', () => {
  expect(findCloudConfig({ env: home({ 'clouds.yaml': CLOUDS }, { OS_REGION_NAME: 'east' }) })).toBeUndefined();
});

test('an entry is read with one spelling, and a numeric password stays text', () => {
  expect(findCloudConfig({ env: home({ 'clouds.yml': CLOUDS }, { OS_CLOUD: 'prod' }) })).toEqual({
    name: 'prod',
    auth: { auth_url: 'https://id.example/v3', username: 'ann', password: '0123', project_name: 'shop' },
    region_name: 'east',
    verify: false,
  });
});

test('a profile lies under an entry, and secure.yaml over it', () => {
  const env = home({
    'clouds.json': JSON.stringify({
      clouds: { prod: { profile: 'acme', auth: { username: 'ann', password: 'old' } } },
    }),
    'secure.yaml': 'clouds: {prod: {auth: {password: 1e3}}}',
    'clouds-public.yaml': `public-clouds:
      acme:
        auth: {auth_url: 'https://{region_name}.example'}
        regions: [{name: west, values: {interface: internal}}, east]`,
  });
  expect(findCloudConfig({ name: 'prod', env })).toMatchObject({
    auth: { auth_url: 'https://west.example', username: 'ann', password: '1e3' },
    region_name: 'west',
    interface: 'internal',
  });
});

test('variables describe a cloud', () => {
  const env = home(
    {},
    { OS_AUTH_URL: 'https://id.example', OS_TOKEN: 't', OS_TENANT_ID: 'p', OS_CACERT: '/ca', OS_INSECURE: 'true' },
  );
  const config = findCloudConfig({ env });
  expect(config).toEqual({
    name: 'envvars',
    auth: { auth_url: 'https://id.example', token: 't', project_id: 'p' },
    cacert: '/ca',
    verify: false,
  });
  expect(findCloudConfig({ name: 'envvars', env })).toEqual(config);
});

test.each([
  ['OS_AUTH_URL', 'https://other.example', 'auth.auth_url'],
  ['OS_USERNAME', 'bob', 'auth.username'],
  ['OS_PROJECT_ID', 'p', 'auth.project_name'],
  ['OS_TOKEN', 'hunter2', 'auth.username'],
])('%s that contradicts a named cloud is refused, and both are named', (variable, value, setting) => {
  const find = () => findCloudConfig({ name: 'prod', env: home({ 'clouds.yaml': CLOUDS }, { [variable]: value }) });
  expect(find).toThrow(new RegExp(`${variable}.* conflicts with ${setting} .*clouds.yaml`));
  expect(find).not.toThrow('hunter2');
});

test('variables fill in what a named cloud lacks, and never turn its check off', () => {
  const variables = {
    OS_USERNAME: 'ann',
    OS_PASSWORD: 'x',
    OS_USER_DOMAIN_NAME: 'd',
    OS_CACERT: '/ca',
    OS_INSECURE: '1',
  };
  expect(findCloudConfig({ name: 'base', env: home({ 'clouds.yaml': CLOUDS }, variables) })).toMatchObject({
    auth: { password: '0123', user_domain_name: 'd' },
    cacert: '/ca',
    verify: true,
  });
});

const withSetting = (setting, variables?) => {
  const env = home(
    { 'clouds.yaml': `clouds: {a: {auth_url: 'https://id.example', ${setting}}}`, 'ca.pem': '' },
    variables,
  );
  return { ...findCloudConfig({ name: 'a', env }), ca: join(env.HOME, '.config/openstack/ca.pem') };
};

test('verify may be the path of an authority, and REQUESTS_CA_BUNDLE comes last', () => {
  const found = withSetting('verify: ~/.config/openstack/ca.pem', { REQUESTS_CA_BUNDLE: '/bundle' });
  expect(found).toMatchObject({ verify: true, cacert: found.ca });
  expect(withSetting('verify: yes', { REQUESTS_CA_BUNDLE: '/bundle' }).cacert).toBe('/bundle');
});

test.each(['verify: ture', 'insecure: maybe'])('"%s" is an error', (setting) => {
  expect(() => withSetting(setting)).toThrow(/is "(ture|maybe)" in .*clouds.yaml/);
});

test("a vendor's profile is built in", () => {
  const env = home({ 'clouds.yaml': 'clouds: {a: {profile: otc, region_name: eu-nl}}' });
  expect(findCloudConfig({ name: 'a', env }).auth.auth_url).toBe('https://iam.eu-nl.otc.t-systems.com/v3');
});

test('OS_CLIENT_CONFIG_FILE comes first', () => {
  const env = home({
    'clouds.yaml': CLOUDS,
    'mine.yaml': 'clouds: {prod: {auth: {auth_url: "https://mine.example"}}}',
  });
  env.OS_CLIENT_CONFIG_FILE = join(env.HOME, '.config/openstack/mine.yaml');
  expect(findCloudConfig({ name: 'prod', env }).auth.auth_url).toBe('https://mine.example');
});

test('an unknown name gets a suggestion', () => {
  expect(() => findCloudConfig({ name: 'prdo', env: home({ 'clouds.yaml': CLOUDS }) })).toThrow(
    expect.objectContaining({
      message: expect.stringContaining('no cloud called "prdo"'),
      suggestion: 'Did you mean "prod"?',
    }),
  );
});

test('a broken file is pointed at, not quoted', () => {
  const env = home({ 'clouds.yaml': 'clouds:\n  prod:\n    password: hunter2: x' });
  expect(() => findCloudConfig({ name: 'prod', env })).toThrow(/clouds\.yaml:3:\d+ is not valid YAML\.$/);
});
