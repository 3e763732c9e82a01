// How a server gets its deployments: what its metadata tells its agent, and the copy in Swift for POLL_TEMP_URL.

import {
  type AdoptContext,
  type Cloud,
  type Context,
  type Deployments,
  type Infer,
  isJsonMap,
  type Json,
  prop,
  type ReadContext,
  type ResourceState,
  toPlain,
} from '../../plugin/index.js';
import { spotOf } from './handover.js';
import { deleteIfEmpty, deleteObject, makeContainer, putObject, type Spot, tempUrl } from './temp-urls.js';

export const pollingProperties = {
  software_config_transport: prop
    .string('How the guest gets its software deployments.')
    .default('POLL_SERVER_CFN')
    .oneOf('POLL_SERVER_CFN', 'POLL_SERVER_HEAT', 'POLL_TEMP_URL', 'ZAQAR_MESSAGE')
    .updatable(),
  deployment_swift_data: prop
    .object('Where deployments are put for POLL_TEMP_URL.', {
      container: prop.string('The container.').length({ min: 1 }),
      object: prop.string('The object.').length({ min: 1 }),
    })
    .default({})
    .updatable(),
};
export type Polling = Infer<typeof pollingProperties>;

type Mailbox = { readonly spots: Spot[]; readonly metadata: Record<string, Json> };
type JsonMap = Record<string, Json>;

const AGENT = 'os-collect-config';

const spotsOf = ({ data }: ResourceState<unknown>): Spot[] => (data.metadataSpots as Spot[] | undefined) ?? [];
const writtenMetadata = ({ metadata }: ResourceState<unknown>): JsonMap => (toPlain(metadata) ?? {}) as JsonMap;

function collector({ properties, guest, stack, name, data }: ResourceState<Polling>): JsonMap {
  const transport = properties.software_config_transport;
  if (transport === 'POLL_TEMP_URL') return { request: { metadata_url: data.metadataUrl ?? null } };
  if (transport === 'POLL_SERVER_HEAT') {
    const login = { auth_url: guest.authUrl, user_id: guest.keyId, password: guest.secretKey };
    const place = { project_id: stack.projectId, stack_id: `${stack.name}/${stack.id}`, resource_name: name };
    return { heat: { ...login, ...place, region_name: data.region ?? null } };
  }
  const key = { access_key_id: guest.keyId, secret_access_key: guest.secretKey };
  return { cfn: { metadata_url: guest.queryUrl, ...key, stack_name: stack.name, path: `${name}.Metadata` } };
}

/** The template's own settings for the agent, and the transport's. */
export function agentSettings(state: ResourceState<Polling>, defaultCollectors: readonly string[] = []): JsonMap {
  const own = writtenMetadata(state)[AGENT];
  const chosen = collector(state);
  return { ...(isJsonMap(own) && own), collectors: [...defaultCollectors, ...Object.keys(chosen), 'local'], ...chosen };
}

export async function polledMetadata(
  context: Omit<ReadContext<unknown>, 'cloud'>,
  settings: JsonMap,
): Promise<Record<string, unknown>> {
  const { physicalId, deployments } = context;
  return { deployments: physicalId ? await deployments.configsOf(physicalId) : [], [AGENT]: settings };
}

/** Runs before the guest is told anything, and again when the transport changes. */
export async function preparePolling(context: Context<Polling>): Promise<void> {
  const { cloud, properties } = context;
  if (properties.software_config_transport === 'POLL_SERVER_HEAT')
    await context.record({ data: { region: (await cloud.identity()).region } });
  if (properties.software_config_transport !== 'POLL_TEMP_URL') return;
  const { container = context.defaultName(), object = context.marker } = properties.deployment_swift_data;
  // Earlier places keep their copies, since that is where the guest learns of the new one.
  const others = spotsOf(context).filter((spot) => spot.container !== container || spot.object !== object);
  await context.record({ data: { metadataSpots: [...others, { container, object }] } });
  await makeContainer(cloud, container);
  await context.record({ data: { metadataUrl: await tempUrl(cloud, 'GET', { container, object }) } });
}

/** A guest that polls Swift goes on as it is. One that polls its engine has to be told of the new one. */
export function adoptPolling<P extends Polling>(
  context: AdoptContext<P>,
  settingsOf: (state: ResourceState<P>) => JsonMap,
): void {
  const { inherited, properties, physicalId } = context;
  const metadataUrl = (inherited.metadata[AGENT] as { request?: JsonMap } | undefined)?.request?.metadata_url;
  const spot = spotOf(metadataUrl);
  if (properties.software_config_transport !== 'POLL_TEMP_URL' || !spot || !physicalId) {
    context.notice(
      `its guest's key was not recovered, and the guest still polls its earlier engine. Give its agent the "${AGENT}" of this resource's metadata.`,
    );
    return;
  }
  context.keep({ metadataSpots: [spot], metadataUrl });
  context.keepMailbox(physicalId, {
    spots: [spot],
    metadata: { ...writtenMetadata(context), [AGENT]: settingsOf(context) },
  });
}

export async function abandonPolling(context: ReadContext<unknown>): Promise<Record<string, string>> {
  const spot = spotsOf(context).at(-1);
  return spot ? { metadata_object_name: spot.object, metadata_put_url: await tempUrl(context.cloud, 'PUT', spot) } : {};
}

/** Brings a server's copies in Swift up to date, if it has any. */
export async function deliver(cloud: Cloud, deployments: Deployments, serverId: string): Promise<void> {
  // Others may write at the same time, so it goes on until what it wrote last is still true.
  for (let written: string | undefined; ; ) {
    const mailbox = (await deployments.mailboxOf(serverId)) as Mailbox | undefined;
    if (!mailbox) return;
    const text = JSON.stringify({ ...mailbox.metadata, deployments: await deployments.configsOf(serverId) });
    if (text === written) return;
    await Promise.all(mailbox.spots.map((spot) => putObject(cloud, spot, text)));
    written = text;
  }
}

export async function copyToSwift(context: ReadContext<unknown>, settings: JsonMap): Promise<void> {
  const { cloud, deployments, physicalId } = context;
  const spots = spotsOf(context);
  if (spots.length === 0 || physicalId === undefined) return;
  await deployments.setMailbox(physicalId, { spots, metadata: { ...writtenMetadata(context), [AGENT]: settings } });
  await deliver(cloud, deployments, physicalId);
}

export async function endPolling(context: Context<unknown>): Promise<void> {
  const { cloud, deployments, physicalId = context.formerId } = context;
  for (const spot of spotsOf(context)) {
    if (physicalId !== undefined) await deployments.setMailbox(physicalId, undefined);
    await deleteObject(cloud, spot);
    await deleteIfEmpty(cloud, spot.container);
  }
}
