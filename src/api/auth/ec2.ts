// Users' EC2 credentials. Only Keystone knows their secrets, so it checks the signature.
import { hash } from 'node:crypto';
import { isRefusedLogin, type Logins } from '../../clouds/logins.js';
import { type Cloud, hasStatus } from '../../openstack/index.js';
import type { QueryRequest, Signature } from '../cfn/signature.js';
import { forbidden } from '../fault.js';

/** Keystone looks headers up by their usual spelling. */
const capitalized = (name: string): string => name.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

export async function tokenFromKeystone(
  cloud: Cloud,
  logins: Logins,
  request: QueryRequest,
  signature: Signature,
): Promise<string | undefined> {
  const { method: verb, host, path } = request;
  const credentials = {
    access: signature.keyId,
    signature: signature.value,
    host,
    verb,
    path,
    params: Object.fromEntries([...request.parameters].filter(([name]) => name !== 'Signature')),
    headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [capitalized(name), value])),
    body_hash: hash('sha256', request.body),
  };
  try {
    const body = JSON.stringify({ credentials });
    const reply = await cloud
      .service('identity')
      .request('POST', '/ec2tokens', { body, headers: { 'content-type': 'application/json' } });
    const token = reply.headers['x-subject-token'];
    // Such a token is good for every service but Keystone, so it cannot be checked with itself.
    if (token) logins.remember(token, JSON.parse(reply.body.toString()).token);
    return token;
  } catch (error) {
    // Keystone answers a bad signature with 401. A 403 is about who asked.
    if (hasStatus(error, 403))
      throw forbidden(
        "Keystone will not check signatures for this service. Its operator must give the service's user the role service or admin.",
      );
    if (hasStatus(error, 400, 401, 404) || isRefusedLogin(error)) return undefined;
    throw error;
  }
}
