import { setTimeout as sleep } from 'node:timers/promises';
import { CloudError, type Context, defineResource, type Infer, type Prop, prop } from '../../plugin/index.js';

/** Heat's names for its clients, and the services behind them. */
const SERVICES: Record<string, string> = {
  nova: 'compute',
  neutron: 'network',
  cinder: 'block-storage',
  glance: 'image',
};
const POLL_MS = 1000;
const MAX_ATTRIBUTE_WAIT_SECONDS = 60;

const seconds = (description: string): Prop<number | undefined> => prop.number(description).updatable();
const properties = {
  value: prop.string('What the attribute "output" gives.').default('test_string').updatable(),
  update_replace: prop.boolean('Makes a change of value replace the resource.').default(false).updatable(),
  update_replace_value: prop.string('Any change to this replaces the resource.'),
  fail: prop.boolean('Makes a create or update fail.').default(false).updatable(),
  wait_secs: seconds('How long each action takes; -1 for ever.').default(0),
  action_wait_secs: prop
    .object('How long single actions take.', {
      create: seconds('A create.'),
      update: seconds('An update.'),
      delete: seconds('A delete.'),
    })
    .updatable(),
  attr_wait_secs: seconds('How long reading the attribute takes, up to a minute.').default(0),
  constraint_prop_secs: seconds('A value for the constraint test_constr.').default(0).constraint('test_constr'),
  client_name: prop
    .string('A service to poll while it waits: nova, neutron, cinder or glance.')
    .default('')
    .updatable(),
  entity_name: prop.string('The collection to poll, such as servers.').default('').updatable(),
};

async function takeTime(
  context: Context<Infer<typeof properties>>,
  action: 'create' | 'update' | 'delete',
): Promise<void> {
  const { action_wait_secs, wait_secs, client_name, entity_name, value } = context.properties;
  const wait = action_wait_secs?.[action] ?? wait_secs;
  const end = wait < 0 ? Number.POSITIVE_INFINITY : context.startedAt + wait * 1000;
  const service = entity_name ? SERVICES[client_name] : undefined;
  while (wait !== 0 && Date.now() < end) {
    if (service) {
      await context.cloud
        .service(service)
        .get(`/${encodeURIComponent(entity_name)}/${encodeURIComponent(value)}`)
        .catch((error) => {
          if (!(error instanceof CloudError)) throw error;
        });
    }
    await context.sleep(Math.min(end - Date.now(), service ? POLL_MS : end));
  }
  if (context.properties.fail && action !== 'delete') throw new Error(`Test Resource failed ${context.name}`);
}

export const testResource = defineResource({
  type: 'OS::Heat::TestResource',
  description: 'A resource for tests: it stores a value, and can be made slow or made to fail.',
  local: true,
  properties,
  attributes: {
    output: {
      description: 'The stored value.',
      freshness: 'live',
      async fetch({ properties: { attr_wait_secs }, values }) {
        if (attr_wait_secs > 0) await sleep(Math.min(attr_wait_secs, MAX_ATTRIBUTE_WAIT_SECONDS) * 1000);
        return values.get('value');
      },
    },
  },
  replaceOn: ({ update_replace }, { changed }) => (changed.has('value') && update_replace !== false ? ['value'] : []),
  handover: { abandon: ({ properties }) => ({ value: properties.value }) },
  async create(context) {
    if (!context.properties.fail) await context.record({ physicalId: context.defaultName() });
    await takeTime(context, 'create');
  },
  update: async (context, { changed }) => (changed.has('value') ? takeTime(context, 'update') : undefined),
  delete: (context) => takeTime(context, 'delete'),
});
