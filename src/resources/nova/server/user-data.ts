// A server's user data in each of its formats. The same input always gives the same bytes.
import {
  fromPlain,
  type GuestAccess,
  isMap,
  pythonJson,
  type ReadContext,
  reveal,
  type ValueMap,
} from '../../../plugin/index.js';
import { isUuid } from '../../shared/finder.js';
import { base64, isMultipart, multipart, part } from '../../shared/mime.js';
import { polledMetadata } from '../../software/polling.js';
import { cfnToolFiles, serverAgentSettings, takesDeployments } from './agent.js';
import { BOOT_HOOK, CLOUD_CONFIG, PART_HANDLER, RUN_USER_DATA } from './guest-parts.js';
import type { Properties } from './properties.js';

/** Nova's limit, after base64. */
const MAX_ENCODED_BYTES = 65_535;
const METADATA_FOLDERS = ['/var/lib/heat-cfntools', '/var/lib/cloud/data'];

/** The user's data as a part. cloud-init walks into a nested multipart, and tells the kind of plain text by its first line. */
function usersPart(text: string): string {
  return isMultipart(text) ? text : part('userdata', 'plain', text);
}

interface Ignition {
  readonly ignition?: { readonly version?: string };
  readonly storage?: { readonly files?: unknown[] };
}

function asIgnition(text: string): Ignition | undefined {
  try {
    const config: Ignition | null = JSON.parse(text);
    return config?.ignition?.version ? config : undefined;
  } catch {
    return undefined;
  }
}

function withMetadataFiles(config: Ignition, metadata: string): string {
  const files = METADATA_FOLDERS.map((folder) => ({
    filesystem: 'root',
    path: `${folder}/cfn-init-data`,
    mode: 0o640,
    user: { name: 'root' },
    group: { name: 'root' },
    contents: { source: `data:,${encodeURIComponent(metadata)}`, verification: {} },
  }));
  return JSON.stringify({
    ...config,
    storage: { ...config.storage, files: [...(config.storage?.files ?? []), ...files] },
  });
}

function wrap(format: string, text: string, metadata: string | undefined, guest: GuestAccess): string {
  if (format === 'RAW') return text;
  const ignition = format === 'SOFTWARE_CONFIG' ? asIgnition(text) : undefined;
  if (ignition) return metadata ? withMetadataFiles(ignition, metadata) : text;
  return multipart([
    part('cloud-config', 'cloud-config', CLOUD_CONFIG),
    part('boothook.sh', 'cloud-boothook', BOOT_HOOK),
    part('part-handler.py', 'part-handler', PART_HANDLER),
    ...(format === 'HEAT_CFNTOOLS'
      ? [part('cfn-userdata', 'x-cfninitdata', text), part('loguserdata.py', 'x-shellscript', RUN_USER_DATA)]
      : [usersPart(text)]),
    ...(metadata ? [part('cfn-init-data', 'x-cfninitdata', metadata)] : []),
    ...(format === 'HEAT_CFNTOOLS' ? cfnToolFiles(guest) : []).map(([name, file]) => part(name, 'x-cfninitdata', file)),
  ]);
}

/** The user data as Nova takes it, or `undefined` if there is none. */
export async function encodedUserData(context: ReadContext<Properties>): Promise<string | undefined> {
  const { user_data, user_data_format: format } = context.properties;
  const config =
    format !== 'HEAT_CFNTOOLS' && isUuid(user_data) ? await context.softwareConfigs.get(user_data) : undefined;
  const written = reveal(context.metadata);
  const canPoll = context.guest.hasAddress || context.properties.software_config_transport === 'POLL_TEMP_URL';
  // The agent polls for the deployments, which may not fit in user data.
  const polled = takesDeployments(context) &&
    canPoll && {
      ...(await polledMetadata(context, serverAgentSettings(context))),
      deployments: [],
    };
  const metadata = new Map([...(isMap(written) ? written : []), ...(fromPlain(polled || {}) as ValueMap)]);
  const metadataJson = metadata.size > 0 ? pythonJson(metadata) : undefined;
  const encoded = base64(wrap(format, config ? String(config.config ?? '') : user_data, metadataJson, context.guest));
  if (encoded.length > MAX_ENCODED_BYTES) {
    throw new Error(`The user data takes ${encoded.length} bytes in base64, and Nova allows ${MAX_ENCODED_BYTES}.`);
  }
  return encoded || undefined;
}
