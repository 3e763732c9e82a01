import {
  type Attribute,
  defineResource,
  type Handlers,
  type Infer,
  markedLike,
  prop,
  type ReadContext,
  type SoftwareConfig,
} from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';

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
        fetch: async ({ values }, document) => markedLike(values, (await document()).config),
      },
    },
    async create(context) {
      if (context.physicalId) return;
      await context.record({ physicalId: context.softwareConfigs.create(await configOf(context)) });
    },
    async read({ physicalId, softwareConfigs }) {
      const stored = await softwareConfigs.get(physicalId ?? '');
      return stored && { ...stored };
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
