// Downloads, with the credentials of AWS::CloudFormation::Authentication.
import { roleKeys, signed } from '../aws.js';
import type { Field } from '../fields.js';
import { type Http, parseUrl, type Request, shownUrl } from '../http.js';
import type { Downloads } from './step.js';

function bucketOf({ hostname, pathname }: URL): string | undefined {
  const match = /^(?:(.+)\.)?s3(?:[.-][\w-]+)*\.amazonaws\.com(?:\.cn)?$/.exec(hostname);
  return match ? (match[1] ?? pathname.split('/')[1]) : undefined;
}

function isUnder(url: URL, prefix: string): boolean {
  const base = parseUrl(prefix.includes('://') ? prefix : `${url.protocol}//${prefix}`);
  return base?.origin === url.origin && url.pathname.startsWith(base.pathname);
}

function covers(login: Field, url: URL): boolean {
  const [uris, buckets] = [login.at('uris').texts(), login.at('buckets').texts()];
  return uris.some((uri) => isUnder(url, uri)) || buckets.some((bucket) => bucket === bucketOf(url));
}

function basic(url: string, user: string, password: string): Request {
  return { url, headers: { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` } };
}

function requestMaker(url: string, login: Field | undefined): () => Request | Promise<Request> {
  if (!login) {
    const { username, password } = new URL(url);
    const request = username ? basic(url, decodeURIComponent(username), decodeURIComponent(password)) : { url };
    return () => request;
  }
  const type = login.at('type').text().toLowerCase();
  if (type === 'basic') {
    const request = basic(url, login.at('username').text(), login.at('password').text());
    return () => request;
  }
  if (type !== 's3') login.at('type').refuse('must be basic or S3');
  const role = login.at('roleName').optionalText();
  if (role) return async () => signed(url, await roleKeys(role), 's3');
  const keys = { accessKeyId: login.at('accessKeyId').text(), secretAccessKey: login.at('secretKey').text() };
  return () => signed(url, keys, 's3');
}

export function downloadsWith(http: Http, logins: Field): Downloads {
  return (source, authentication) => {
    const url = source.text();
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) source.refuse('must be an HTTP or HTTPS URL');
    const name = authentication?.optionalText();
    const login = name ? logins.at(name) : logins.entries().find(([, each]) => covers(each, new URL(url)))?.[1];
    if (login?.isAbsent) login.refuse(`is missing, and ${shownUrl(url)} needs it`);
    const request = requestMaker(url, login);
    return async (path) => http.download(await request(), path);
  };
}
