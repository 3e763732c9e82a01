import { hostname } from 'node:os';
import { instanceId, isAmazon } from '../aws.js';
import { readIfPresent } from '../disk.js';
import { Field } from '../fields.js';
import { Http, shownUrl } from '../http.js';
import { log, startLog } from '../log.js';
import type { Target } from '../metadata.js';
import { QueryApi } from '../query-api.js';
import { endOfScriptOutput } from '../script-output.js';
import { queryCommand } from './options.js';

interface Options extends Target {
  readonly success: string;
  readonly exitCode?: string;
  readonly exit?: string;
  readonly reason?: string;
  readonly data: string;
  readonly id?: string;
  readonly verbose?: boolean;
}

function succeeded({ exitCode, exit, success }: Options): boolean {
  const code = exitCode ?? exit;
  if (code === undefined) return new Field(success, '--success').flag() === true;
  if (!/^-?\d+$/.test(code)) throw new Error(`--exit-code must be a whole number, not "${code}".`);
  return Number(code) === 0;
}

async function ownId(destination: string): Promise<string> {
  if (isAmazon(destination)) return instanceId();
  return readIfPresent('/var/lib/cloud/data/instance-id')?.trim() || hostname();
}

function reasonFor(status: string, destination: string, { reason }: Options): string {
  if (reason !== undefined) return reason;
  if (status === 'SUCCESS') return 'Configuration Complete';
  const output = isAmazon(destination) ? '' : endOfScriptOutput();
  return output ? `Configuration failed. Its output ends: ${output}` : 'Configuration failed';
}

async function signalHandle(handle: string, Status: string, options: Options): Promise<void> {
  const decoded = Buffer.from(handle, 'base64').toString();
  const url = /^https?:/.test(decoded) ? decoded.trim() : handle;
  const UniqueId = options.id ?? (await ownId(shownUrl(url)));
  const Reason = reasonFor(Status, url, options);
  // No Content-Type: the signature of Amazon's URLs covers an empty one.
  await new Http(options).text({
    method: 'PUT',
    url,
    body: JSON.stringify({ Status, Reason, UniqueId, Data: options.data }),
  });
}

async function signalResource(status: string, options: Options): Promise<void> {
  const { stack, resource, id } = options;
  if (!stack || !resource) throw new Error("Give a wait condition handle's URL, or --stack and --resource.");
  const api = new QueryApi(options);
  // Amazon's action takes no reason.
  const reason = status === 'FAILURE' && !isAmazon(api.endpoint) ? reasonFor(status, api.endpoint, options) : undefined;
  await api.signal(stack, resource, id ?? (await ownId(api.endpoint)), status, reason);
}

export const cfnSignal = queryCommand('cfn-signal', 'Report success or failure to a wait condition or a resource')
  .argument('[handle]', "a wait condition handle's URL, plain or in base64")
  .option('--stack <stack>', 'the name or id of the stack')
  .option('--resource <name>', 'the resource that has the CreationPolicy')
  .option('-s, --success <boolean>', 'true or false', 'true')
  .option('-e, --exit-code <code>', 'report success if this is 0; overrides --success')
  .option('--exit <code>', 'the same as --exit-code')
  .option('-r, --reason <text>', "the reason (default for a failure: the end of the script's output)")
  .option('-d, --data <text>', 'the data, for a handle', 'Application has completed configuration.')
  .option('-i, --id <id>', "tells this signal from others (default: the instance's id)")
  .option('-k, --insecure', "do not check the endpoint's certificate")
  .action(async (handle: string | undefined, options: Options) => {
    startLog('cfn-signal', options.verbose);
    const status = succeeded(options) ? 'SUCCESS' : 'FAILURE';
    await (handle ? signalHandle(handle, status, options) : signalResource(status, options));
    log(`Signalled ${status}`);
  });
