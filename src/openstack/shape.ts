// Checks that a successful reply is what its service would send, so that callers can rely on its members.
import type { ServiceKind } from './catalog.js';
import type { Document, Method, Reply } from './cloud.js';
import { isDocument, requestIdOf } from './fault.js';

export interface Exchange {
  readonly method: Method;
  /** Below the service's versioned root. */
  readonly path: string;
  readonly sent: unknown;
  readonly reply: Reply;
  /** The reply's JSON; `undefined` if it has no body. */
  readonly received: unknown;
}

/** These wrap what they send in a member that is named after it, such as `server`. */
const WRAPPING = new Set([
  'compute',
  'network',
  'block-storage',
  'identity',
  'load-balancer',
  'shared-file-system',
  'database',
]);
/** The paths on which those services do not. */
const UNWRAPPED =
  /^\/?$|\/(encryption|diagnostics|topology|ips|os-server-password|root|(ips|tags|encryption|(os-)?extra_specs)\/[^/]+)$/;
/** What is made without getting an id, with the member that stands for one. */
const MADE_WITHOUT_ID: Readonly<Record<string, string>> = {
  keypair: 'name',
  availability_zone: 'name',
  remote_console: 'url',
  binding: 'host',
};

/** The other services' collections, each with the member that every item has. */
const BARE_COLLECTIONS: Readonly<Record<string, readonly (readonly [path: RegExp, member: string])[]>> = {
  image: [[/^\/images(\/[^/]+)?$/, 'id']],
  dns: [[/^\/zones(?:\/[^/]+\/recordsets)?(\/[^/]+)?$/, 'id']],
  alarm: [[/^\/alarms(\/[^/]+)?$/, 'alarm_id']],
  'key-manager': ['secret', 'container', 'order'].map((kind) => [new RegExp(`^/${kind}s(/[^/]+)?$`), `${kind}_ref`]),
  orchestration: [[/^\/stacks(\/[^/]+\/[^/]+)?$/, 'stack']],
};

const isItem = (value: unknown): value is Document => isDocument(value) && !Array.isArray(value);
export const isFilled = (value: unknown): value is Document => isItem(value) && Object.keys(value).length > 0;

/** `instanceActions` answers `/os-instance-actions`, and `policy` answers `/policies/ID`. */
function isNamedAfter(path: string, member: string): boolean {
  return member.split(/[_:-]|(?=[A-Z])/).some((word) => word && path.includes(word.slice(0, 4).toLowerCase()));
}

function wrappedReadFlaw({ path, received, reply }: Exchange): string | undefined {
  if (UNWRAPPED.test(path)) return isFilled(received) || requestIdOf(reply) ? undefined : 'nothing in it';
  const members = Object.entries(isItem(received) ? received : {});
  const wrapped = members.find(([name, value]) => isDocument(value) && isNamedAfter(path, name));
  if (!wrapped) return 'nothing in it that was asked for';
  // A plural, such as `extra_specs`, may be empty; an item may not.
  const [name, value] = wrapped;
  return /(s|metadata|_set|quota)$/.test(name) || Array.isArray(value) || isFilled(value)
    ? undefined
    : `an empty ${name}`;
}

function wrappedWriteFlaw({ method, path, sent, received }: Exchange): string | undefined {
  const [name] =
    Object.entries(isItem(sent) ? sent : {}).find(([key, value]) => isItem(value) && isNamedAfter(path, key)) ?? [];
  if (name === undefined || /\/actions?$/.test(path)) return undefined;
  const isCreate = method === 'POST' && path.endsWith('s') && !name.endsWith('s');
  if (!isCreate && (method === 'POST' || received === undefined)) return undefined;
  const item = isItem(received) ? received[name] : undefined;
  if (!isItem(item)) return `no ${name} in it`;
  const id = MADE_WITHOUT_ID[name] ?? 'id';
  return isCreate && !item[id] ? `no ${id} for the new ${name}` : undefined;
}

function bareFlaw(type: string, { method, path, received }: Exchange): string | undefined {
  for (const [pattern, member] of BARE_COLLECTIONS[type] ?? []) {
    const [collection, id] = pattern.exec(path) ?? [];
    const givesItem = id ? method === 'GET' || received !== undefined : method === 'POST';
    if (collection && givesItem) return isItem(received) && received[member] ? undefined : `no ${member} in it`;
  }
  if (method !== 'GET') return undefined;
  if (type === 'object-store' || (type === 'alarm' && path === '/alarms'))
    return Array.isArray(received) ? undefined : 'no list in it';
  return Array.isArray(received) || isFilled(received) ? undefined : 'nothing in it';
}

/** What is wrong with a JSON reply, as words that follow "a reply with". */
export function flawOf({ types: [type = ''] }: ServiceKind, exchange: Exchange): string | undefined {
  const { method, received, reply } = exchange;
  // Swift's empty listings, and Cinder's GETs that are really commands.
  if (method === 'GET' && received === undefined && reply.status !== 200 && requestIdOf(reply)) return undefined;
  if (!WRAPPING.has(type)) return bareFlaw(type, exchange);
  return method === 'GET' ? wrappedReadFlaw(exchange) : wrappedWriteFlaw(exchange);
}

/** Whether a 200 is some web server's page, where no JSON would show it. Services sign what they send with an id. */
export function isStrangersSuccess(method: Method, reply: Reply): boolean {
  if (reply.status !== 200 || requestIdOf(reply)) return false;
  const isPage =
    /html/.test(reply.headers['content-type'] ?? '') ||
    /^\s*<(!doctype|html)/i.test(reply.body.toString('utf8', 0, 100));
  return isPage || method === 'DELETE' || method === 'HEAD';
}
