import {
  type Attribute,
  defineResource,
  type Handlers,
  hasSecret,
  type Infer,
  prop,
  type ReadContext,
  type ResourceState,
  type SoftwareConfig,
} from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';
import { withSecrets } from '../shared/secrets.js';

const valueType = prop
  .string('The kind of value.')
  .default('String')
  .oneOf('String', 'Number', 'CommaDelimitedList', 'Json', 'Boolean');
const described = {
  name: prop.string('Its name.').required(),
  description: prop.string('What it is for.'),
  type: valueType,
};

export const configProperties = {
  group: prop.string('Chooses the hook that applies the config on the server.').default('Heat::Ungrouped'),
  options: prop.map('Options for that hook.'),
  inputs: prop.list(
    'What a deployment can pass in.',
    prop.object('An input.', {
      ...described,
      default: prop.any('Its value if none is given.'),
      replace_on_change: prop.boolean('A change of its value replaces the deployment.').default(false),
    }),
  ),
  outputs: prop.list(
    'What the server reports back.',
    prop.object('An output.', {
      ...described,
      error_output: prop.boolean('A value for it means that the deployment failed.').default(false),
    }),
  ),
};

type ConfigBody = Partial<Omit<SoftwareConfig, 'id' | 'name'>>;

/** A multipart config has only the ids of its parts among its values, and their text in what it stores. */
function holdsSecret({ values, properties, sibling }: ResourceState<unknown>): boolean {
  const { parts = [] } = properties as { parts?: { config: string }[] };
  return hasSecret(values) || parts.flatMap(({ config }) => sibling(config) ?? []).some(holdsSecret);
}

/** The handlers of a type whose resource is a stored software config. `build` gives what to store. */
export function storedConfig<P>(build: (context: ReadContext<P>) => ConfigBody | Promise<ConfigBody>): Pick<
  Handlers<P>,
  'create' | 'delete' | 'read' | 'handover'
> & {
  local: true;
  attributes: Record<string, Attribute<P>>;
} {
  async function configOf(context: ReadContext<P>): Promise<Omit<SoftwareConfig, 'id'>> {
    const { group = 'Heat::Ungrouped', config = '', inputs = [], outputs = [], options = {} } = await build(context);
    return { name: context.defaultName(), group, config, inputs, outputs, options };
  }
  return {
    local: true,
    handover: {
      asksHeat: ['config'],
      // It keeps its id, since servers and deployments have that among their properties.
      async adopt(context) {
        const [built, held] = [await configOf(context), context.inherited.attributes.config];
        const isText = typeof held === 'string' && typeof built.config === 'string';
        context.keepConfig({ ...built, id: idOf(context), config: isText ? held : built.config });
      },
    },
    attributes: {
      config: {
        kind: 'string',
        description: 'The stored config.',
        freshness: 'live',
        fetch: async (_context, document) => (await document()).config,
      },
    },
    async create(context) {
      if (context.physicalId) return;
      await context.record({ physicalId: context.softwareConfigs.create(await configOf(context)) });
    },
    async read(context) {
      const stored = await context.softwareConfigs.get(context.physicalId ?? '');
      const secrets = holdsSecret(context) ? ['config', 'inputs', 'options'] : [];
      return withSecrets(stored && { ...stored }, (member) => secrets.includes(member));
    },
    delete: async ({ physicalId, softwareConfigs }) => softwareConfigs.delete(physicalId ?? ''),
  };
}

const properties = { ...configProperties, config: prop.string('The script or manifest.') };

export const softwareConfig = defineResource({
  type: 'OS::Heat::SoftwareConfig',
  description: 'A script or manifest, stored so that servers and deployments can refer to it. Any change replaces it.',
  properties,
  ...storedConfig<Infer<typeof properties>>((context) => context.properties),
});
