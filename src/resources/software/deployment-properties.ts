import { type Infer, prop } from '../../plugin/index.js';
import { SIGNAL_TRANSPORTS } from './transports.js';

/** What a group passes on to each of its deployments. */
export const commonProperties = {
  config: prop.string('The id of the config to apply.').updatable(),
  input_values: prop.map("Values for the config's inputs.").updatable(),
  actions: prop
    .list<string>('The actions on this resource that apply the config.')
    .default(['CREATE', 'UPDATE'])
    .oneOf('CREATE', 'UPDATE', 'DELETE', 'SUSPEND', 'RESUME')
    .updatable(),
  name: prop
    .string("A server applies its deployments in the order of their names. By default it is the config's.")
    .updatable(),
  signal_transport: prop
    .string('How the guest reports. With NO_SIGNAL nothing waits for it.')
    .default('CFN_SIGNAL')
    .oneOf(...SIGNAL_TRANSPORTS),
};

export const deploymentProperties = { ...commonProperties, server: prop.string('The id of the server.').required() };

export const structuredProperties = {
  input_key: prop.string('The key that marks an input in the config.').default('get_input'),
  input_values_validate: prop
    .string('STRICT refuses a config that names an input which does not exist. LAX puts null there.')
    .default('LAX')
    .oneOf('LAX', 'STRICT'),
};

export type Properties = Infer<typeof deploymentProperties> & Partial<Infer<typeof structuredProperties>>;
