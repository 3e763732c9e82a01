// The orchestration service of another region or cloud, be it Heat or Convect.
import {
  type Cloud,
  type Context,
  type Document,
  fromPlain,
  type Service,
  segment,
  stringifyJson,
  unlessGone,
} from '../../plugin/index.js';

export interface Whereabouts {
  readonly region_name?: string;
  readonly credential_secret_id?: string;
  readonly ca_cert?: string;
  readonly insecure?: boolean;
}

export interface RemoteStack extends Document {
  readonly id: string;
  readonly stack_name: string;
  readonly stack_status: string;
  readonly stack_status_reason: string;
  readonly outputs?: readonly { output_key: string; output_value: unknown }[];
}

function loginIn(secretId: string, payload: string): Record<string, string> {
  try {
    const { auth } = JSON.parse(payload);
    if (typeof auth.auth_url === 'string')
      return Object.fromEntries(Object.entries(auth).map(([key, value]) => [key, String(value)]));
  } catch {
    // The parser's message would quote the secret.
  }
  throw new Error(`The secret ${secretId} must hold JSON with a member "auth", as in clouds.yaml.`);
}

export async function remoteEngine(cloud: Cloud, where: Whereabouts = {}): Promise<Service> {
  const { region_name: region, credential_secret_id: secretId, ca_cert: ca, insecure } = where;
  const secret =
    secretId &&
    (await cloud
      .service('key-manager')
      .request('GET', `/secrets/${segment(secretId)}/payload`, { headers: { accept: '*/*' } }));
  const remote = cloud.elsewhere({
    region,
    ca,
    insecure,
    auth: secret ? loginIn(secretId, secret.body.toString()) : undefined,
  });
  if (await remote.hasService('orchestration')) return remote.service('orchestration');
  throw new Error(`public endpoint for orchestration service in ${region ?? 'the default'} region not found`);
}

/** Sends exact values, so that 1.0 and large integers arrive as they are. */
export async function send(engine: Service, method: 'POST' | 'PUT', path: string, body: object): Promise<Document> {
  const reply = await engine.request(method, path, {
    body: stringifyJson(fromPlain(body)),
    headers: { 'content-type': 'application/json' },
  });
  return reply.status === 202 ? {} : JSON.parse(reply.body.toString());
}

export class RemoteStackHandle {
  constructor(
    readonly engine: Service,
    readonly path: string,
  ) {}

  async read(withOutputs = false): Promise<RemoteStack | undefined> {
    const reply = await unlessGone(
      this.engine.get<{ stack: RemoteStack }>(this.path, { query: { resolve_outputs: withOutputs } }),
    );
    return reply?.stack.stack_status === 'DELETE_COMPLETE' ? undefined : reply?.stack;
  }

  /** Waits for the end of an action. A stack that is gone has finished its DELETE. */
  async finish(context: Pick<Context<unknown>, 'waitFor'>, action: string): Promise<void> {
    await context.waitFor(`the remote stack's ${action}`, async () => {
      const stack = await this.read();
      if (!stack && action !== 'DELETE') throw new Error('The remote stack no longer exists.');
      if (!stack) return true;
      const { stack_status: status, stack_status_reason: reason } = stack;
      if (status === `${action}_FAILED` || status.startsWith('ROLLBACK'))
        throw new Error(`The remote stack is ${status}: ${reason}`);
      return status === `${action}_COMPLETE`;
    });
  }

  async act(context: Pick<Context<unknown>, 'waitFor'>, action: 'suspend' | 'resume' | 'check'): Promise<void> {
    const status = (await this.read())?.stack_status ?? '';
    // An earlier run may have finished the action, or a suspension that stopped halfway may never have got here.
    if (action === 'suspend' && status === 'SUSPEND_COMPLETE') return;
    if (action === 'resume' && /^(CREATE|UPDATE|RESUME)_COMPLETE/.test(status)) return;
    if (status !== `${action.toUpperCase()}_IN_PROGRESS`)
      await this.engine.post(`${this.path}/actions`, { [action]: null });
    await this.finish(context, action.toUpperCase());
  }
}
