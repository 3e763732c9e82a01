// Amazon's signatures, and what an EC2 instance can learn about itself.
import aws4 from 'aws4';
import { Field } from './fields.js';
import { Http, HttpError, type Request } from './http.js';

export interface Keys {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

const INSTANCE_METADATA = 'http://169.254.169.254/latest';

export function isAmazon(url: string): boolean {
  return /\.amazonaws\.com(\.cn)?$/.test(new URL(url).hostname);
}

/** A GET with signature version 4. Without a region, the host's name gives it. */
export function signed(url: string, keys: Keys, service: string, region?: string): Request {
  const { host, origin, pathname, search } = new URL(url);
  const { path, headers } = aws4.sign({ host, path: pathname + search, service, region }, keys);
  return { url: origin + path, headers: headers as Record<string, string> };
}

async function instanceMetadata(path: string): Promise<string> {
  const http = new Http({ direct: true, attempts: 3 });
  const lifetime = { 'x-aws-ec2-metadata-token-ttl-seconds': '60' };
  const token = await http
    .text({ method: 'PUT', url: `${INSTANCE_METADATA}/api/token`, headers: lifetime })
    .catch((error) => {
      // The first version of the service has no tokens.
      if (!(error instanceof HttpError) || error.isPassing) throw error;
    });
  return http.text({
    url: `${INSTANCE_METADATA}/${path}`,
    headers: token ? { 'x-aws-ec2-metadata-token': token } : {},
  });
}

export function instanceId(): Promise<string> {
  return instanceMetadata('meta-data/instance-id');
}

export async function roleKeys(role: string): Promise<Keys> {
  const text = await instanceMetadata(`meta-data/iam/security-credentials/${encodeURIComponent(role)}`);
  const keys = Field.parse(text, `The role ${role}`);
  return {
    accessKeyId: keys.at('AccessKeyId').text(),
    secretAccessKey: keys.at('SecretAccessKey').text(),
    sessionToken: keys.at('Token').text(),
  };
}

/** The Authorization header by which CloudFormation knows an instance of its own stack. */
export async function identityAuthorization(): Promise<string> {
  const document = await instanceMetadata('dynamic/instance-identity/document');
  const signature = await instanceMetadata('dynamic/instance-identity/signature');
  return `CFN_V1 ${Buffer.from(document).toString('base64')}:${signature.replace(/\s/g, '')}`;
}
