const COLLECTIONS = [
  'networks',
  'subnets',
  'ports',
  'routers',
  'security_groups',
  'security_group_rules',
  'floatingips',
  'servers',
  'keypairs',
  'server_groups',
  'volumes',
  'backups',
];

/** How many of each kind of thing a sandbox's cloud has. */
export const censusOf = (cloud) => Object.fromEntries(COLLECTIONS.map((name) => [name, cloud.list(name).length]));
