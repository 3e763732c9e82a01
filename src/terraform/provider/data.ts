// The provider's resources for objects, shares, databases, secrets and credentials.
import {
  blocks,
  type Counterparts,
  type Form,
  id,
  notAdopted,
  part,
  read,
  same,
  sensitive,
  stated,
} from '../counterpart.js';
import type { Attributes } from '../state.js';

const CONTAINERS: Readonly<Record<string, string>> = {
  generic: 'OS::Barbican::GenericContainer',
  certificate: 'OS::Barbican::CertificateContainer',
  rsa: 'OS::Barbican::RSAContainer',
};

/** A state keeps no payload of a secret that was imported into it. */
function payloadOf({
  payload,
  payload_content_type: type,
  payload_content_encoding: encoding,
}: Attributes): Attributes {
  if (!payload) return {};
  const isText = !type || String(type).startsWith('text/plain');
  const written = encoding === 'base64' ? payload : Buffer.from(String(payload)).toString('base64');
  return isText
    ? { payload: sensitive(payload), payload_content_type: undefined, payload_content_encoding: undefined }
    : {
        payload: sensitive(written),
        payload_content_type: 'application/octet-stream',
        payload_content_encoding: 'base64',
      };
}

function datastoreOf({ datastore }: Attributes): Attributes {
  const [{ type, version } = {}] = blocks(datastore);
  return { datastore_type: type, datastore_version: version };
}

function databaseInstanceOf(given: Attributes): Omit<Extract<Form, { physicalId: unknown }>, 'type'> {
  const users = blocks(given.user).map((user) => ({
    ...same(user, 'name', 'host', 'databases'),
    password: sensitive(user.password),
  }));
  return {
    physicalId: given.id,
    properties: {
      ...same(given, 'name', 'size'),
      ...datastoreOf(given),
      flavor: id(given.flavor_id),
      configuration: id(given.configuration_id),
      networks: blocks(given.network).map((nic) => ({
        network: id(nic.uuid),
        port: id(nic.port),
        fixed_ip: nic.fixed_ip_v4,
      })),
      databases: blocks(given.database).map((each) => ({
        ...same(each, 'name', 'collate'),
        character_set: each.charset,
      })),
      users,
    },
  };
}

/** The provider keeps each as text, and sends a number or a boolean unless `string_type` says not to. */
function settingOf({ name, value, string_type }: Attributes): [unknown, unknown] {
  const text = String(value);
  return [name, !string_type && /^(-?[1-9]\d*|0|true|false)$/.test(text) ? JSON.parse(text) : text];
}

export const data: Counterparts = {
  objectstorage_container_v1: read('OS::Swift::Container', ({ force_destroy }) => ({
    more: { PurgeOnDelete: force_destroy || undefined },
  })),
  objectstorage_object_v1: stated('OS::Swift::Object', (given) => ({
    physicalId: `${given.container_name}/${given.name}`,
    properties: {
      container: id(given.container_name, 'OS::Swift::Container'),
      ...same(given, 'name', 'content', 'content_type', 'content_disposition', 'content_encoding', 'metadata'),
    },
    notice: given.content ? undefined : 'the state does not have its content, so a copy needs "content".',
  })),
  objectstorage_account_v1: notAdopted(
    "The cloud makes a project's account. A container's `X-Account-Meta` sets its metadata.",
    'OS::Swift::Container',
  ),
  objectstorage_tempurl_v1: notAdopted('It makes nothing in the cloud: it signs a URL, which then expires.'),

  sharedfilesystem_share_v2: read('OS::Manila::Share'),
  sharedfilesystem_share_access_v2: part('share_id', 'OS::Manila::Share'),
  sharedfilesystem_sharenetwork_v2: read('OS::Manila::ShareNetwork'),
  sharedfilesystem_securityservice_v2: read('OS::Manila::SecurityService', ({ password }) => ({
    more: { password: sensitive(password) },
  })),

  db_instance_v1: stated('OS::Trove::Instance', databaseInstanceOf),
  db_database_v1: stated('OS::Trove::Database', ({ instance_id, name }) => ({
    physicalId: `${instance_id}/${name}`,
    properties: { instance: id(instance_id), name },
  })),
  db_user_v1: stated('OS::Trove::User', (given) => ({
    physicalId: `${given.instance_id}/${given.name}@${given.host || '%'}`,
    properties: {
      instance: id(given.instance_id),
      ...same(given, 'name', 'host', 'databases'),
      password: sensitive(given.password),
    },
  })),
  db_configuration_v1: stated('OS::Trove::Configuration', (given) => ({
    physicalId: given.id,
    properties: {
      ...same(given, 'name', 'description'),
      ...datastoreOf(given),
      values: Object.fromEntries(blocks(given.configuration).map(settingOf)),
    },
  })),

  keymanager_secret_v1: read('OS::Barbican::Secret', (given) => ({ ids: [given.secret_ref], more: payloadOf(given) })),
  keymanager_container_v1: {
    types: Object.values(CONTAINERS),
    formOf: ({ type, container_ref }) => ({ type: CONTAINERS[String(type)] ?? '', ids: [container_ref] }),
  },
  keymanager_order_v1: stated('OS::Barbican::Order', ({ order_ref, type, meta }) => ({
    physicalId: order_ref,
    properties: {
      type,
      ...same(blocks(meta)[0] ?? {}, 'name', 'algorithm', 'bit_length', 'mode', 'expiration', 'payload_content_type'),
    },
  })),

  identity_application_credential_v3: stated('OS::Keystone::ApplicationCredential', (given) => ({
    physicalId: given.id,
    properties: {
      ...same(given, 'name', 'description', 'roles', 'expires_at'),
      unrestricted: given.unrestricted || undefined,
      access_rules: blocks(given.access_rules).map((rule) => same(rule, 'service', 'method', 'path')),
      secret: sensitive(given.secret),
    },
  })),
  identity_ec2_credential_v3: stated('OS::Keystone::EC2Credential', ({ access }) => ({
    physicalId: access,
    properties: {},
  })),

  orchestration_stack_v1: notAdopted('It is a stack of Heat, which `adopt --from-heat` takes over.', 'OS::Heat::Stack'),
  workflow_cron_trigger_v2: notAdopted(
    'It only starts a workflow of Mistral, and neither the provider nor Convect makes those. A plugin can add both.',
  ),
};
