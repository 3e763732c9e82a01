import { createHmac } from 'node:crypto';
import { type Caller, type Context, param, type Route } from '../core/context.js';
import { Fault } from '../core/fault.js';
import { accounts, containers } from './storage.js';

const DIGESTS: Record<number, string> = { 40: 'sha1', 64: 'sha256', 128: 'sha512' };

/** Lets a temporary URL stand for a token of the account's owner. */
export const withTempUrls = (plain: Route): Route => ({
  ...plain,
  signed: ['temp_url_sig', (context) => signer(context, plain.method)],
});

function signer(context: Context, method: string): Caller {
  const query = context.url.searchParams;
  const [signature, expires] = [query.get('temp_url_sig') ?? '', Number(query.get('temp_url_expires'))];
  const [account, container] = [param(context, 'account'), param(context, 'container')];
  const projectId = account.replace(/^AUTH_/, '');
  const owner = { ...context, caller: { userId: '', projectId, admin: false } };
  const headers = {
    ...accounts.peek(owner, projectId)?.headers,
    ...containers.peek(owner, `${projectId}/${container}`)?.headers,
  };
  const keys = Object.entries(headers).filter(([name]) => /-meta-temp-url-key(-2)?$/.test(name));
  const digest = DIGESTS[signature.length];
  const signs = (key: string): boolean =>
    digest !== undefined &&
    createHmac(digest, key)
      .update(`${method}\n${expires}\n/v1/${account}/${container}/${param(context, '*')}`)
      .digest('hex') === signature;
  if (expires * 1000 > Date.now() && keys.some(([, key]) => signs(key))) return owner.caller;
  throw new Fault(401, 'Temp URL invalid');
}
