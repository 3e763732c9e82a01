import type { Quotas } from '../../plugin/index.js';
import { absoluteLimits, limit, quotaResource } from '../shared/quota.js';

const limits = absoluteLimits('compute', {
  servers: ['maxTotalInstances', 'totalInstancesUsed'],
  cores: ['maxTotalCores', 'totalCoresUsed'],
  'memory (MB)': ['maxTotalRAMSize', 'totalRAMUsed'],
  'server groups': ['maxServerGroups', 'totalServerGroupsUsed'],
});

/** With unified limits, Nova shows a limit that is not set as 0, and does not enforce it. Only Nova can tell which 0 is meant. */
export const quotas: Quotas = {
  ...limits,
  read: async (cloud) =>
    Object.fromEntries(Object.entries(await limits.read(cloud)).filter(([, quota]) => quota.limit > 0)),
};

const NO_FILES = 'Write files through "user_data".';

/** The last microversions that have the limits on networking and on injected files. */
const [HAS_NETWORKING, HAS_FILES] = ['2.35', '2.56'];

export const quota = quotaResource({
  type: 'OS::Nova::Quota',
  description: "Limits on a project's servers.",
  service: 'compute',
  path: '/os-quota-sets',
  item: 'quota_set',
  defaults: 'defaults',
  limits: {
    cores: limit('cores'),
    fixed_ips: limit('fixed IPs'),
    floating_ips: limit('floating IPs'),
    instances: limit('servers'),
    injected_files: limit('files to put in a server').deprecated(NO_FILES),
    injected_file_content_bytes: limit('bytes in such a file').deprecated(NO_FILES),
    injected_file_path_bytes: limit("bytes in such a file's path").deprecated(NO_FILES),
    key_pairs: limit('key pairs of a user'),
    metadata_items: limit("keys in a server's metadata"),
    ram: limit('megabytes of memory'),
    security_groups: limit('security groups'),
    security_group_rules: limit('rules in a security group'),
    server_groups: limit('server groups'),
    server_group_members: limit('servers in a group'),
  },
  microversionFor: (names) => (names.some((name) => /_ips$|^security_/.test(name)) ? HAS_NETWORKING : HAS_FILES),
});
