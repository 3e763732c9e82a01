import {
  type Attribute,
  attr,
  type CheckContext,
  type Document,
  downtime,
  type Prop,
  prop,
  type ResourceType,
} from '../../plugin/index.js';
import { knownItems } from '../shared/checks.js';
import { effectHandlers } from '../shared/effects.js';
import { secretsIn } from './api.js';
import { barbicanResource, name } from './barbican-resource.js';

const secretReference = (about: string): Prop<string | undefined> => prop.idOf('barbican.secret', about);

const attributes: Record<string, Attribute<unknown>> = {
  ...attr.cached({ status: ['string', 'Its status.'] }),
  ...attr.stable({ container_ref: ['string', 'Its URL.'] }),
  secret_refs: {
    kind: 'map',
    description: "Its secrets' URLs, by name.",
    freshness: 'stable',
    fetch: async (_context, document) =>
      Object.fromEntries(secretsIn(await document()).map((each) => [each.name, each.secret_ref])),
  },
  ...attr.live({ consumers: ['list', 'The services that say they use it.'] }),
};

function checkDistinct(report: CheckContext<unknown>['report'], references: readonly unknown[]): void {
  const given = references.filter((each) => typeof each === 'string');
  if (new Set(given).size < given.length) report.error([], 'A container cannot hold the same secret twice.');
}

const effects = effectHandlers({ delete: downtime('Its URL stops working for those who use it. Its secrets stay.') });

export const genericContainer = barbicanResource({
  type: 'OS::Barbican::GenericContainer',
  description: 'A set of named secrets.',
  listed: {
    read: (item) =>
      item.type === 'generic'
        ? { secrets: secretsIn(item).map((each) => ({ name: each.name, ref: each.secret_ref })) }
        : undefined,
  },
  kind: 'container',
  ...effects,
  properties: {
    name,
    secrets: prop.list(
      'What it holds.',
      prop.object('A secret.', {
        name: prop.string('Its name in the container.').required(),
        ref: secretReference('Its URL.').required(),
      }),
    ),
  },
  attributes,
  check: ({ properties, report }) =>
    checkDistinct(
      report,
      knownItems(properties.secrets).map(([{ ref }]) => ref),
    ),
  body: ({ secrets = [] }) => ({
    type: 'generic',
    secret_refs: secrets.map((each) => ({ name: each.name, secret_ref: each.ref })),
  }),
});

type Parts = Record<string, Prop<string | undefined>> & { name: typeof name };

/** A container whose secrets have fixed names. Each has the property `NAME_ref`. */
function typedContainer(
  type: string,
  kind: string,
  description: string,
  parts: Record<string, string>,
): ResourceType<Parts> {
  const referencesOf = (properties: Document): Document[] =>
    Object.keys(parts).flatMap((part) =>
      properties[`${part}_ref`] ? [{ name: part, secret_ref: properties[`${part}_ref`] }] : [],
    );
  const references = Object.entries(parts).map(([part, about]) => [
    `${part}_ref`,
    secretReference(`The URL of ${about}.`),
  ]);
  return barbicanResource<Parts>({
    type,
    description,
    kind: 'container',
    ...effects,
    listed: {
      read: (item) =>
        item.type === kind
          ? Object.fromEntries(secretsIn(item).map((each) => [`${each.name}_ref`, each.secret_ref]))
          : undefined,
    },
    properties: { name, ...Object.fromEntries(references) },
    attributes,
    check: ({ properties, report }) =>
      checkDistinct(
        report,
        referencesOf(properties).map((each) => each.secret_ref),
      ),
    body: (properties) => ({ type: kind, secret_refs: referencesOf(properties) }),
  });
}

const PRIVATE_KEY = { private_key: 'the private key', private_key_passphrase: "the private key's passphrase" };

export const certificateContainer = typedContainer(
  'OS::Barbican::CertificateContainer',
  'certificate',
  'A certificate with its key and chain.',
  {
    certificate: 'the certificate',
    ...PRIVATE_KEY,
    intermediates: 'the intermediate certificates',
  },
);

export const rsaContainer = typedContainer('OS::Barbican::RSAContainer', 'rsa', 'An RSA key pair.', {
  ...PRIVATE_KEY,
  public_key: 'the public key',
});
