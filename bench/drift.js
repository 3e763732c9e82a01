#!/usr/bin/env node
// How many calls `drift` makes for servers that each have a port, on the sandbox.
// Usage: node bench/drift.js [SERVERS]. It exits with 1 if the target is missed.
import { startSandbox } from 'convect/testing';

const MAX_CALLS = 100;
const servers = Number(process.argv[2] ?? 2000);

const unit = (n) => ({
  [`port${n}`]: { type: 'OS::Neutron::Port', properties: { network: 'wide' } },
  [`server${n}`]: {
    type: 'OS::Nova::Server',
    properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ port: { get_resource: `port${n}` } }] },
  },
});
const resources = Object.assign({}, ...Array.from({ length: servers }, (_, n) => unit(n)));

const sandbox = await startSandbox({
  seed: {
    networks: [{ name: 'wide', subnets: [{ cidr: '10.64.0.0/16' }] }],
    quotas: { compute: { instances: -1, cores: -1, ram: -1 }, network: { port: -1 } },
  },
});
try {
  await sandbox.up('fleet', { heat_template_version: '2021-04-16', resources });
  let calls = 0;
  sandbox.cloud.intercept(() => void calls++);
  const { changes } = await sandbox.stacks.plan('fleet', { repair: true });
  console.log({ servers, calls, changes: changes.length });
  if (calls >= MAX_CALLS || changes.length > 0) process.exitCode = 1;
} finally {
  await sandbox.close();
}
