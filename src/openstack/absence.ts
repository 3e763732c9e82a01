// Tells a service's own "not found" from the 404 of a gateway, a web server, another service or a missing extension.
import type { ServiceKind } from './catalog.js';
import type { Document, Reply } from './cloud.js';
import { documentOf, isDocument, reasonOf, requestIdOf } from './fault.js';

/** What the web frameworks under the services say of a path that leads nowhere. */
const NO_ROUTE =
  /^(404 not found ?)*(not found|the resource could not be found|.*requested url was not found.*|api version .*|there is no such route)?\.?$/i;

const within = (document: unknown, name: string): Document =>
  isDocument(document) && isDocument(document[name]) ? document[name] : {};
const namesSubject = (message: unknown): boolean => typeof message === 'string' && !NO_ROUTE.test(message.trim());

type Proof = (document: Document, reply: Reply) => boolean;

const namedItem: Proof = (document) => namesSubject(within(document, 'itemNotFound').message);
/** Manila and Trove often do not say what is missing. Their missing routes have no `itemNotFound`. */
const anyItem: Proof = (document) => {
  const { message } = within(document, 'itemNotFound');
  return typeof message === 'string' && !message.startsWith('API version');
};
const clientFault: Proof = (document) =>
  [document, within(document, 'error_message')].some(
    ({ faultcode, faultstring }) => faultcode === 'Client' && namesSubject(faultstring),
  );
/** For a service whose errors Convect does not know. */
const signedReason: Proof = (document, reply) =>
  Object.keys(document).length > 0 && requestIdOf(reply) !== undefined && namesSubject(reasonOf(reply, []).reason);

const PROOFS: Readonly<Record<string, Proof>> = {
  compute: namedItem,
  'block-storage': namedItem,
  'shared-file-system': anyItem,
  database: anyItem,
  // Neutron gives the words of a missing route also for an item that its policy hides.
  network: (document) => namesSubject(within(document, 'NeutronError').message),
  identity: (document) => {
    const { title, message } = within(document, 'error');
    return title === 'Not Found' && namesSubject(message);
  },
  // Glance's errors are WebOb's, as JSON or as a page. Both have two line breaks after the reason.
  image: (_document, reply) => reply.body.includes('<br /><br />') && namesSubject(reasonOf(reply, []).reason),
  // Octavia answers in another form for a member or a rule whose parent is gone.
  'load-balancer': (document, reply) =>
    clientFault(document, reply) || (document.code === 404 && namesSubject(document.description)),
  alarm: clientFault,
  workflow: clientFault,
  dns: ({ code, type }) => code === 404 && typeof type === 'string' && type !== 'not_found',
  'key-manager': ({ code, title, description }) => code === 404 && title === 'Not Found' && namesSubject(description),
  orchestration: (document) => {
    const { type, message } = within(document, 'error');
    return typeof type === 'string' && namesSubject(message);
  },
  // Swift's page looks like any web server's, so only the id of the request shows who wrote it. Ceph sends one too.
  'object-store': (document, reply) =>
    requestIdOf(reply) !== undefined &&
    (/^NoSuch/.test(String(document.Code)) ||
      /^(<html><h1>Not Found<\/h1>.*|NoSuch\w+|(The resource could not be found|Not Found)\.?)?$/.test(
        reply.body.toString().trim(),
      )),
};

/** Whether a 404 is this service's own word that the thing asked for does not exist. */
export function provesAbsence({ types: [type = ''] }: ServiceKind, method: string, reply: Reply): boolean {
  if (method === 'HEAD') return requestIdOf(reply) !== undefined;
  return (PROOFS[type] ?? signedReason)(documentOf(reply) ?? {}, reply);
}

/** Lists that only explain a failure, and that older clouds lack: Glance's tasks, and Cinder's and Manila's messages. */
export const isOptionalList = (path: string): boolean => /^(\/images\/[^/]+\/tasks|\/messages)$/.test(path);

/** Whether a 404 that proves nothing still came from OpenStack, as it does for an extension that the cloud lacks. */
export function isMissingRoute(reply: Reply): boolean {
  return requestIdOf(reply) !== undefined && NO_ROUTE.test(reasonOf(reply, []).reason);
}
