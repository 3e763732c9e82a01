// What the types that take signals or serve guests share.
import {
  type CheckContext,
  type Context,
  GIVE_GUEST_ADDRESS,
  NO_GUEST_ADDRESS,
  type ReadContext,
} from '../../plugin/index.js';
import { SERVICE } from '../swift/api.js';
import { deleteContainer, makeContainer, tempUrl } from './temp-urls.js';

export const SIGNAL_TRANSPORTS = ['CFN_SIGNAL', 'TEMP_URL_SIGNAL', 'HEAT_SIGNAL', 'NO_SIGNAL', 'ZAQAR_SIGNAL'];

type Check = Pick<CheckContext<unknown>, 'cloud' | 'report' | 'guestsCanReport'>;

/** Refuses a transport that the cloud cannot offer. */
export async function checkOffered({ cloud, report }: Check, property: string | [], transport: unknown): Promise<void> {
  if (typeof transport !== 'string') return;
  if (transport.includes('ZAQAR')) report.error(property, 'Zaqar is not supported.', 'Choose another transport.');
  if (transport.includes('TEMP_URL') && cloud && !(await cloud.hasService(SERVICE)))
    report.error(property, `${transport} needs the ${SERVICE} service, which the cloud ${cloud.name} does not have.`);
}

export async function checkSignalTransport(context: Check, property: string | [], transport: unknown): Promise<void> {
  await checkOffered(context, property, transport);
  const needsConvect = transport === 'CFN_SIGNAL' || transport === 'HEAT_SIGNAL' || transport === 'TOKEN_SIGNAL';
  if (needsConvect && !(await context.guestsCanReport()))
    context.report.error(property, NO_GUEST_ADDRESS, GIVE_GUEST_ADDRESS);
}

/** What a guest needs to log in at Convect with the resource's key. */
export async function loginOf({
  guest,
  stack,
  cloud,
}: ReadContext<unknown>): Promise<Record<string, string | undefined>> {
  return {
    auth_url: guest.authUrl,
    username: guest.keyId,
    user_id: guest.keyId,
    password: guest.secretKey,
    project_id: stack.projectId,
    region_name: (await cloud.identity()).region,
  };
}

export const SIGNAL_OBJECT = 'signal';

/** Gives the resource a container of its own for signals, and gives the URL that puts one there. */
export async function openSignalContainer(context: Context<unknown>, keepsVersions: boolean): Promise<string> {
  const container = context.defaultName();
  await context.record({ data: { container } });
  await makeContainer(context.cloud, container, keepsVersions);
  return tempUrl(context.cloud, 'PUT', { container, object: SIGNAL_OBJECT });
}

export async function closeSignalContainer({ cloud, data }: Context<unknown>): Promise<void> {
  if (typeof data.container === 'string') await deleteContainer(cloud, data.container);
}
