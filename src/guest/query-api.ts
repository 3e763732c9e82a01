// The CloudFormation query API: where it is, who calls, and the two calls that a guest makes.
import { readFileSync } from 'node:fs';
import { identityAuthorization, isAmazon, type Keys, roleKeys, signed } from './aws.js';
import { Field } from './fields.js';
import { Http, type HttpOptions, type Request, shownUrl } from './http.js';
import { parseIni, readIni } from './ini.js';
import { bootMetadata, userDataPath, userDataText } from './user-data.js';

export interface Access extends HttpOptions {
  readonly url?: string;
  readonly region?: string;
  readonly credentialFile?: string;
  readonly accessKey?: string;
  readonly secretKey?: string;
  readonly role?: string;
}

export interface ResourceDetail {
  readonly metadata: unknown;
  readonly physicalId: unknown;
  readonly updated: unknown;
}

const ENDPOINTS_FILE = '/etc/cfn/endpoints.conf';
const DEFAULT_REGION = 'us-east-1';

const polling = (key: string): string | undefined => bootMetadata().at('os-collect-config', 'cfn', key).optionalText();

export function amazonEndpoint(region: string): string {
  if (!/^[a-z0-9-]+$/.test(region)) throw new Error(`${region} is not a region of AWS, and no endpoint is configured.`);
  return `https://cloudformation.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}/`;
}

export function endpointOf({ url, region = DEFAULT_REGION }: Access): string {
  const configured = (section: string): string | undefined => readIni(ENDPOINTS_FILE).at(section, 'url').optionalText();
  const endpoint =
    url ||
    configured(region) ||
    configured('default') ||
    userDataText('cfn-metadata-server') ||
    polling('metadata_url') ||
    amazonEndpoint(region);
  return shownUrl(endpoint);
}

export function namesCredentials({ credentialFile, accessKey, secretKey, role }: Access): boolean {
  return Boolean(credentialFile || accessKey || secretKey || role);
}

function keysInFile(path: string): Keys {
  const lines = parseIni(readFileSync(path, 'utf8'), path).at('main');
  const [accessKeyId, secretAccessKey] = ['awsaccesskeyid', 'awssecretkey'].map((key) => lines.at(key).optionalText());
  if (!accessKeyId || !secretAccessKey) throw new Error(`${path} needs the lines AWSAccessKeyId= and AWSSecretKey=.`);
  return { accessKeyId, secretAccessKey };
}

async function keysOf({ accessKey, secretKey, credentialFile, role }: Access): Promise<Keys | undefined> {
  if (accessKey && secretKey) return { accessKeyId: accessKey, secretAccessKey: secretKey };
  if (accessKey || secretKey) throw new Error('--access-key and --secret-key go together.');
  if (credentialFile) return keysInFile(credentialFile);
  if (role) return roleKeys(role);
  const left = userDataPath('cfn-credentials');
  if (left) return keysInFile(left);
  const [accessKeyId, secretAccessKey] = [polling('access_key_id'), polling('secret_access_key')];
  return accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined;
}

export class QueryApi {
  readonly endpoint: string;

  constructor(
    private readonly access: Access,
    private readonly http = new Http(access),
  ) {
    this.endpoint = endpointOf(access);
  }

  private async authorized(url: string): Promise<Request> {
    const keys = await keysOf(this.access);
    if (keys) return signed(url, keys, 'cloudformation', this.access.region ?? DEFAULT_REGION);
    // The identity is a bearer credential, so nobody but Amazon gets it.
    if (isAmazon(url)) return { url, headers: { authorization: await identityAuthorization() } };
    throw new Error(`${this.endpoint} needs keys: give --credential-file, or --access-key and --secret-key.`);
  }

  private async call(Action: string, parameters: Record<string, string>): Promise<string> {
    const query = Object.entries({ Action, ContentType: 'JSON', Version: '2010-05-15', ...parameters })
      .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
      .join('&');
    const { url, headers } = await this.authorized(`${this.endpoint}?${query}`);
    return this.http.text({ url, headers: { ...headers, accept: 'application/json' } });
  }

  async describe(StackName: string, LogicalResourceId: string): Promise<ResourceDetail> {
    const reply = Field.parse(await this.call('DescribeStackResource', { StackName, LogicalResourceId }), 'The reply');
    const detail = reply.at('DescribeStackResourceResponse', 'DescribeStackResourceResult', 'StackResourceDetail');
    if (detail.isAbsent) detail.refuse('is missing');
    const { value, path } = detail.at('Metadata');
    return {
      // Amazon sends text, and Heat a map.
      metadata: typeof value === 'string' ? Field.parse(value || 'null', path).value : value,
      physicalId: detail.at('PhysicalResourceId').value,
      updated: detail.at('LastUpdatedTimestamp').value,
    };
  }

  async signal(
    StackName: string,
    LogicalResourceId: string,
    UniqueId: string,
    Status: string,
    Reason?: string,
  ): Promise<void> {
    await this.call('SignalResource', { StackName, LogicalResourceId, UniqueId, Status, ...(Reason && { Reason }) });
  }
}
