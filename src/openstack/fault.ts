// Reads replies: their JSON, and the reason in each service's own shape of error.
import { STATUS_CODES } from 'node:http';
import type { Document, Reply } from './cloud.js';

const MAX_REASON_LENGTH = 1000;
const REASON_MEMBERS = ['message', 'faultstring', 'error_description', 'description', 'detail'];

export const isDocument = (value: unknown): value is Document => typeof value === 'object' && value !== null;

function findReason(body: unknown, depth: number): { reason: string; fault?: string } | undefined {
  if (!isDocument(body) || depth > 2) return undefined;
  const member = REASON_MEMBERS.find((name) => typeof body[name] === 'string' && body[name] !== '');
  if (member) return { reason: String(body[member]), fault: typeof body.type === 'string' ? body.type : undefined };
  for (const inner of Object.values(body)) {
    const found = findReason(inner, depth + 1);
    if (found) return found;
  }
  // Heat puts the status's name here, and the reason further in.
  return typeof body.title === 'string' && body.title !== '' ? { reason: body.title } : undefined;
}

/** Keeps both ends, since a service that echoes its input gives the verdict after it. */
function shorten(text: string): string {
  const half = MAX_REASON_LENGTH / 2;
  return text.length > MAX_REASON_LENGTH ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

export function documentOf(reply: Reply): Document | undefined {
  try {
    const body: unknown = JSON.parse(reply.body.toString());
    return isDocument(body) ? body : undefined;
  } catch {
    // Gateways and Glance answer in HTML or plain text.
    return undefined;
  }
}

/** The reason for a refusal, on one line of bounded length, without any of `secrets`. */
export function reasonOf(reply: Reply, secrets: readonly (string | undefined)[]): { reason: string; fault?: string } {
  const text = reply.body.toString();
  const found = findReason(documentOf(reply), 0);
  let reason = found?.reason ?? text;
  for (const secret of secrets) if (secret) reason = reason.replaceAll(secret, '******');
  // Nova and Cinder repeat a value that they refuse, which may be a password or user data.
  reason = reason.replace(/(attribute (?:user_data|adminPass|contents)\.) Value: .*/s, '$1');
  if (!found || /<br ?\/>/.test(reason)) reason = reason.replace(/<[^<>]*>/g, ' ');
  reason = shorten(reason.replace(/\s+/g, ' ').trim());
  return { reason: reason || (STATUS_CODES[reply.status] ?? 'no reason given'), fault: found?.fault };
}

/** The id under which the cloud's operator finds a call in the logs. */
export const requestIdOf = ({ headers }: Reply): string | undefined =>
  headers['x-openstack-request-id'] ?? headers['x-compute-request-id'] ?? headers['x-trans-id'];

/** For messages. */
export function statusOf(reply: Reply): string {
  const id = requestIdOf(reply);
  return `HTTP ${reply.status}${id ? `, request ${id}` : ''}`;
}
