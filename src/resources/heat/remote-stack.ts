import {
  type CheckContext,
  CloudError,
  CloudUnavailable,
  dataLoss,
  defineResource,
  FILES,
  type Infer,
  isUnknown,
  markedLike,
  prop,
  type ReadContext,
  segment,
  selectPath,
  unlessGone,
  type ValueMap,
} from '../../plugin/index.js';
import { effectHandlers } from '../shared/effects.js';
import { idOf, onlyId } from '../shared/identity.js';
import { withSecrets } from '../shared/secrets.js';
import { type RemoteStack, RemoteStackHandle, remoteEngine, send, type Whereabouts } from './remote-engine.js';

const properties = {
  context: prop
    .object('Where the stack is. By default, in this region.', {
      region_name: prop.string('The region. A change replaces the stack.'),
      credential_secret_id: prop
        .string('A Barbican secret that holds the login for another cloud, as JSON with a member "auth".')
        .updatable(),
      ca_cert: prop.string('The certificate of the authority to trust there.').updatable(),
      insecure: prop.boolean('Skips the check of certificates there.').default(false).updatable(),
    })
    .updatable(),
  template: prop.string('The text of its template.').required().updatable(),
  timeout: prop.integer('Minutes that it may take.').updatable(),
  parameters: prop.map('Its parameters.').default({}).updatable(),
};
type Properties = Infer<typeof properties>;

/** A stack's name starts with a letter and has few other characters. */
const nameOf = (context: ReadContext<Properties>): string =>
  String(context.data.remoteName ?? context.defaultName().replace(/[^\w.-]/g, '_'));

async function handleOf(context: ReadContext<Properties>): Promise<RemoteStackHandle> {
  const engine = await remoteEngine(context.cloud, context.properties.context);
  return new RemoteStackHandle(engine, `/stacks/${segment(nameOf(context))}/${segment(idOf(context))}`);
}

function sourceOf(values: ValueMap): object {
  return {
    template: values.get('template'),
    files: selectPath(values, [FILES, 'files']),
    environment: selectPath(values, [FILES, 'environment']),
  };
}

const goalOf = ({ values, properties: { timeout } }: ReadContext<Properties>): object => ({
  ...sourceOf(values),
  parameters: values.get('parameters'),
  timeout_mins: timeout,
  disable_rollback: true,
});

/** Clients match these messages, so they are worded as Heat words them. */
async function check({
  properties: { context, template },
  values,
  cloud,
  report,
}: CheckContext<Properties>): Promise<void> {
  if (!cloud || isUnknown(context) || Object.values(context ?? {}).some(isUnknown)) return;
  const where = context as Whereabouts | undefined;
  const place = where?.credential_secret_id
    ? 'remote cloud'
    : `region "${where?.region_name ?? (await cloud.identity()).region}"`;
  const engine = await remoteEngine(cloud, where).catch((error) => {
    report.relay('context', `Cannot establish connection to Heat endpoint at ${place} due to "${error.message}"`);
  });
  if (!engine || isUnknown(template)) return;
  await send(engine, 'POST', '/validate', sourceOf(values)).catch((error) => {
    if (!(error instanceof CloudError) && !(error instanceof CloudUnavailable)) throw error;
    const [cause] = ((error as CloudError).document?.diagnostics ?? []) as {
      message: string;
      line: number;
      suggestion?: string;
    }[];
    const advice = cause && `That is on line ${cause.line} of the remote template. ${cause.suggestion ?? ''}`;
    report.relay(
      'template',
      `Failed validating stack template using Heat endpoint at ${place} due to "ERROR: ${cause?.message ?? error.message}"`,
      advice,
    );
  });
}

async function find(context: ReadContext<Properties>): Promise<string | undefined> {
  const engine = await remoteEngine(context.cloud, context.properties.context);
  return onlyId((await engine.get<{ stacks: RemoteStack[] }>('/stacks', { query: { name: nameOf(context) } })).stacks);
}

const UNSEEN = dataLoss('The remote stack may delete or replace its resources, which this plan cannot show.');

export const remoteStack = defineResource({
  type: 'OS::Heat::Stack',
  description:
    'A stack in another region or cloud, made by the orchestration service there. It gets the files and environment of this one.',
  ...effectHandlers({
    delete: dataLoss('All its resources are deleted, with their data.'),
    update: { template: UNSEEN, parameters: UNSEEN, [FILES]: UNSEEN },
  }),
  properties,
  takesFiles: true,
  passesOn: { maps: [['parameters']], receiver: ['template'], namedBy: 'text' },
  attributes: {
    stack_name: {
      kind: 'string',
      description: 'Its name.',
      freshness: 'stable',
      fetch: async (_context, document) => (await document()).stack_name,
    },
    outputs: {
      kind: 'map',
      description: 'Its outputs. The remote service does not say which are secret, so all are.',
      secret: true,
      freshness: 'live',
      async fetch(_context, document) {
        const outputs = ((await document()) as RemoteStack).outputs ?? [];
        return Object.fromEntries(outputs.map((output) => [output.output_key, output.output_value]));
      },
    },
  },
  check,
  replaceOn: ({ context }, { previous }) =>
    isUnknown(context) || context?.region_name !== previous.context?.region_name ? ['context'] : [],
  find,
  handover: {
    // Its address holds its name, which came from the resource that made it.
    async adopt(context) {
      const engine = await remoteEngine(context.cloud, context.properties.context);
      const listed = await engine.list<RemoteStack>('/stacks', 'stacks', { query: { id: idOf(context) } });
      context.keep({ remoteName: listed.find(({ id }) => id === context.physicalId)?.stack_name });
    },
  },
  async create(context) {
    if (context.physicalId === undefined) {
      const engine = await remoteEngine(context.cloud, context.properties.context);
      const { stack } = await send(engine, 'POST', '/stacks', { stack_name: nameOf(context), ...goalOf(context) });
      await context.record({ physicalId: (stack as RemoteStack).id });
    }
    await (await handleOf(context)).finish(context, 'CREATE');
  },
  async update(context) {
    const stack = await handleOf(context);
    await send(stack.engine, 'PUT', stack.path, goalOf(context));
    await stack.finish(context, 'UPDATE');
  },
  async delete(context) {
    const stack = await handleOf(context);
    await unlessGone(stack.engine.delete(stack.path));
    await stack.finish(context, 'DELETE');
  },
  async read(context) {
    const stack = await (await handleOf(context)).read(true);
    if (!stack) return undefined;
    return {
      ...stack,
      parameters: markedLike(context.values.get('parameters') ?? null, stack.parameters),
      outputs: stack.outputs?.map((output) => withSecrets(output, (member) => member === 'output_value')),
    };
  },
  // Replacing it would replace all that it holds.
  async usable(context) {
    const stack = await (await handleOf(context)).read();
    return stack !== undefined && !/^(CREATE_FAILED|DELETE)/.test(stack.stack_status);
  },
  suspend: async (context) => (await handleOf(context)).act(context, 'suspend'),
  resume: async (context) => (await handleOf(context)).act(context, 'resume'),
  verify: async (context) => (await handleOf(context)).act(context, 'check'),
});
