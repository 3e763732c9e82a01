import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../api/support.js';
import { isFirefox, openLocal } from './support.js';

test('a stack is made from the form, updated with a replacement, rolled back, repaired and deleted', async () => {
  const { page, button, link, region, sees, reaches, audit, start, retype, confirm, runtime } = await openLocal();
  await start('web', {
    'web.yaml': readFileSync(new URL('../../examples/web.yaml', import.meta.url), 'utf8'),
    'env.yaml': 'resource_registry: {resources: {server: {hooks: pre-create}}}',
  });
  expect(page.url()).not.toContain('secret');
  await retype('volume_size', '2');
  await button('Review the plan').click();
  await region('Create').waitFor();
  await button('Create').click();
  await link('attachment, Cinder::VolumeAttachment, Waiting').waitFor();
  await button('Continue server').waitFor();
  await audit('converging');
  await button('Continue server').click();
  await link('attachment, Cinder::VolumeAttachment, Create complete').waitFor();
  await reaches('Create complete');
  // The port waits for the subnet, and the floating IP for the router's interface, though the template says neither.
  await expect.poll(() => page.locator('path.implicit').count(), { timeout: 20_000 }).toBeGreaterThan(1);
  await audit('graph');
  await link('Drift').focus();
  // Past the three zoom buttons, to the first node.
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.locator('aside:focus').waitFor();
  await page.keyboard.press('Escape');
  await page.locator('.node a:focus').waitFor();
  await link(/^volume,/).click();
  await page.getByRole('complementary', { name: 'Details of volume' }).getByText('Attributes').waitFor();
  expect(await page.getByRole('complementary').innerText()).toMatch(/size\s+2/);
  await audit('resource');
  await link('Close the details').click();
  await page.getByRole('complementary').waitFor({ state: 'detached' });
  for (const [tab, text] of [
    ['Resources', 'Physical id'],
    ['Events', 'Create in progress'],
    ['Timeline', 'critical step'],
  ]) {
    await link(tab).click();
    await sees(text);
    await audit(tab.toLowerCase());
  }

  await link('Update').click();
  await page.getByLabel('greeting').fill('Goodbye');
  await retype('volume_size', '3');
  await button('Review the plan').click();
  expect(await region('Replace').innerText()).toMatch(/server.*− echo "Hello".*\+ echo "Goodbye"/s);
  expect(await region('Update in place').innerText()).toMatch(/volume.*− 2.*\+ 3/s);
  await audit('plan');
  await button('Back').click();
  await retype('volume_size', '2');
  await button('Review the plan').click();
  await page.getByLabel(/I accept/).check();
  const [request] = await Promise.all([page.waitForRequest(/convect\/up/), button('Apply').click()]);
  // Playwright gives no request's body in Firefox.
  if (!isFirefox) expect(request.postDataJSON().approval.destructive).toContain('server');
  await reaches('Update complete');

  await link('History').click();
  await sees('greeting = Goodbye');
  await audit('history');
  await button('Roll back to 1').click();
  await page.getByLabel(/I accept/).check();
  await button('Roll back').click();
  await reaches('Rollback complete');

  const sandbox = await runtime.clouds.sandbox();
  const network = (await runtime.clouds.session({ kind: 'sandbox' })).service('network');
  await network.delete(`/floatingips/${sandbox.list('floatingips')[0].id}`);
  await link('Drift').click();
  await sees('floating_ip');
  await audit('drift');
  await button('Repair').click();
  await reaches('Update complete');
  expect(sandbox.list('floatingips')).toHaveLength(1);

  await confirm('Suspend');
  await reaches('Suspend complete');
  await confirm('Resume');
  await reaches('Resume complete');
  await button('Delete').click();
  await page.getByLabel("Type the stack's name").fill('web');
  await audit('delete');
  await page.keyboard.press('Enter');
  await reaches('Delete complete');
  expect(sandbox.list('servers')).toEqual([]);
});

const HTML = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
const APP = `heat_template_version: 2021-04-16
description: '${HTML}'
parameter_groups:
  - {label: Access, description: Who may log in., parameters: [password, tier]}
parameters:
  password: {type: string, hidden: true, constraints: [{length: {min: 8}}]}
  tier: {type: string, default: small, constraints: [{allowed_values: [small, large]}]}
  size: {type: number, default: 3, description: How many workers., constraints: [{range: {min: 1, max: 5}}]}
  broken: {type: boolean, default: false}
resources:
  key: {type: OS::Heat::Value, properties: {value: {get_param: password}}}
  database: {type: parts/database.yaml, depends_on: key, properties: {broken: {get_param: broken}}}
  workers:
    type: OS::Heat::AutoScalingGroup
    depends_on: key
    properties: {min_size: {get_param: size}, max_size: 9, resource: {type: OS::Heat::None}}
  grow:
    type: OS::Heat::ScalingPolicy
    properties: {auto_scaling_group_id: {get_resource: workers}, adjustment_type: change_in_capacity, scaling_adjustment: 1}
  config: {type: OS::Heat::SoftwareConfig, properties: {group: script, config: echo}}
  host: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny, user_data_format: SOFTWARE_CONFIG}}
  setup: {type: OS::Heat::SoftwareDeployment, properties: {config: {get_resource: config}, server: {get_resource: host}}}
outputs:
  banner: {description: '${HTML}', value: '${HTML}'}
  login: {value: {get_attr: [key, value]}}
`;
const DATABASE = `heat_template_version: 2021-04-16
parameters:
  broken: {type: boolean}
resources:
  disk: {type: OS::Heat::None}
  engine:
    type: OS::Heat::TestResource
    depends_on: disk
    properties: {fail: {get_param: broken}, value: {str_replace: {template: b, params: {b: {get_param: broken}}}}}
`;

test('HTML stays text, secrets stay masked, a group scales, and a failure opens on its cause', async () => {
  const { page, button, link, region, sees, reaches, audit, start, retype, confirm, runtime, stacks } =
    await openLocal();
  runtime.supervisor.guests = { url: new URL(page.url()).origin, manual: true };
  await start('app', { 'database.yaml': DATABASE, 'app.yaml': APP });
  const password = page.getByRole('group', { name: 'Access' }).getByLabel('password');
  await password.fill('open sesame');
  expect(await password.getAttribute('type')).toBe('password');
  await retype('size', '6');
  expect(await page.locator('input:invalid').count()).toBe(1);
  await retype('size', '2');
  await audit('form');
  await button('Review the plan').click();
  await button('Create').click();
  await link(/^setup,.*in progress/).click();
  const printed = { deploy_stdout: HTML, deploy_stderr: 'a warning', deploy_status_code: 0 };
  await stacks.signal('app', 'setup', printed);
  await reaches('Create complete');
  await button('Reveal what it printed').click();
  await page.getByRole('complementary').getByText(HTML, { exact: true }).waitFor();
  await audit('deployment');
  await link(/^key,/).click();
  await sees('******');
  await link('Outputs').click();
  await button('Reveal login').waitFor();
  expect(await page.getByText(HTML, { exact: true }).count()).toBe(3);
  expect(await page.content()).not.toContain('open sesame');
  await audit('outputs');
  await button('Reveal login').click();
  await sees('open sesame');

  await link('Scaling').click();
  await confirm('Signal');
  await page.getByRole('cell', { name: '3', exact: true }).waitFor();
  await audit('scaling');

  await link('Update').click();
  await page.getByLabel('broken').selectOption('true');
  await button('Review the plan').click();
  await button('Apply').click();
  expect(await region('Root cause').innerText()).toMatch(/database\/engine.*Test Resource failed.*database.yaml:6/s);
  await audit('cause');
  await button('The 3 inside workers').click();
  await link(/^workers\//)
    .nth(2)
    .waitFor();
  await button('The 3 inside workers').click();
  await link(/^workers\//)
    .first()
    .waitFor({ state: 'detached' });
  await link('database/engine').click();
  await link(/^database\/engine,.*failed/).waitFor();
  await audit('failure');
  await link('Stacks').click();
  await sees('Update failed');
  await audit('stacks');
  await page.getByRole('searchbox').fill('nothing-like-it');
  await sees('Nothing matches');
  expect(await page.evaluate('[window.ran, document.querySelectorAll("main img, main script").length]')).toEqual([
    undefined,
    0,
  ]);
});

test('a template is published, made into a stack and cancelled, and a lost connection recovers', async () => {
  const { page, button, link, sees, reaches, audit, confirm } = await openLocal();
  const slow =
    'heat_template_version: 2021-04-16\nresources:\n  wait: {type: OS::Heat::TestResource, properties: {wait_secs: -1}}\n';
  await link('Types').click();
  await sees('AWS::EC2::Instance');
  await audit('types');
  await page.getByRole('searchbox').fill('cinder volume');
  await link('OS::Cinder::Volume').click();
  await sees('the name or id of the volume type');
  await audit('type');

  await link('Registry').click();
  await button('Publish a template').click();
  await page.getByLabel('Name').fill('slow');
  await page.getByLabel('Type', { exact: true }).fill('My::Slow');
  await page.getByLabel('Choose files').setInputFiles(join(folderWith({ 'slow.yaml': slow }), 'slow.yaml'));
  await page.getByLabel('Main template').waitFor();
  await audit('publish');
  await button('Publish').click();
  await sees('wait_secs');
  await audit('template');
  await link('Registry').click();
  await link('slow').waitFor();
  await audit('registry');
  await link('slow').click();
  await link('Create a stack').click();
  await page.getByLabel('Stack name').fill('slow');
  await button('Review the plan').click();
  await button('Create').click();
  await link(/^wait,.*in progress/).waitFor();

  await page.context().setOffline(true);
  await sees('The connection is lost');
  await audit('offline');
  await page.context().setOffline(false);
  await page.getByText('The connection is lost').waitFor({ state: 'detached' });
  await confirm('Cancel', 'Cancel the operation');
  await reaches('Create failed');
});
