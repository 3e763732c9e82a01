// What a server tells the tools in its guest.
import type { GuestAccess, Json, ResourceState } from '../../../plugin/index.js';
import { agentSettings } from '../../software/polling.js';
import type { Properties } from './properties.js';

export const takesDeployments = ({ properties }: ResourceState<Properties>): boolean =>
  properties.user_data_format === 'SOFTWARE_CONFIG';

export const serverAgentSettings = (state: ResourceState<Properties>): Record<string, Json> =>
  agentSettings(state, ['ec2']);

/** By name, the files that lead the cfn tools to Convect with the server's own key. */
export function cfnToolFiles({ hasAddress, queryUrl, keyId, secretKey }: GuestAccess): [name: string, text: string][] {
  if (!hasAddress) return [];
  const { hostname, protocol } = new URL(queryUrl);
  const boto = `[Boto]
debug = 0
is_secure = ${Number(protocol === 'https:')}
https_validate_certificates = 1
cfn_region_name = heat
cfn_region_endpoint = ${hostname}
`;
  return [
    // The API is at the root too. heat-cfntools find the port only in a URL that ends with it.
    ['cfn-metadata-server', new URL('..', queryUrl).href],
    ['cfn-boto-cfg', boto],
    ['cfn-credentials', `AWSAccessKeyId=${keyId}\nAWSSecretKey=${secretKey}\n`],
  ];
}
