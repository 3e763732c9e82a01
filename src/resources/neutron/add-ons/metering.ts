// Labels under which routers count traffic, and their rules.
import { attr, type Infer, prop } from '../../../plugin/index.js';
import { fieldsOf } from '../../shared/fields.js';
import { byNamesakes } from '../../shared/namesakes.js';
import { restResource } from '../../shared/rest-resource.js';
import { uniqueResource } from '../../shared/unique-resource.js';
import { neutronApi } from '../api.js';

const labels = neutronApi('metering_label', 'metering_labels', '/metering/metering-labels');

const labelProperties = {
  name: prop.string('Display name.'),
  description: prop.string('What it is for.'),
  shared: prop.boolean("Whether it counts all projects' traffic.").default(false),
};

export const meteringLabel = restResource({
  type: 'OS::Neutron::MeteringLabel',
  description: 'A name under which routers count traffic.',
  api: labels,
  properties: labelProperties,
  attributes: attr.stable({
    name: ['string', 'Its name.'],
    description: ['string', 'What it is for.'],
    shared: ['string', "Whether it counts all projects' traffic."],
  }),
  ...byNamesakes<Infer<typeof labelProperties>>({
    noun: 'metering label',
    async idsNamed({ cloud }, name) {
      const listed = await cloud
        .service('network')
        .list(labels.collection.path, 'metering_labels', { query: { name } });
      return listed.map(({ id }) => String(id));
    },
    async send({ cloud, properties }, name) {
      const body = { metering_label: { ...fieldsOf(labelProperties, properties), name } };
      const reply = await cloud
        .service('network')
        .post<{ metering_label: { id: string } }>(labels.collection.path, body);
      return reply.metering_label.id;
    },
  }),
});

export const meteringRule = uniqueResource({
  type: 'OS::Neutron::MeteringRule',
  description: 'Says which traffic a metering label counts.',
  api: neutronApi('metering_label_rule', 'metering_label_rules', '/metering/metering-label-rules'),
  properties: {
    metering_label_id: prop.string("The label's id.").required(),
    remote_ip_prefix: prop.string('The addresses at the other end.').required(),
    direction: prop.string('Whether it is for traffic in or out.').default('ingress').oneOf('ingress', 'egress'),
    excluded: prop.boolean('Whether that traffic is left out of the count.').default(false),
  },
  attributes: attr.stable({
    direction: ['string', 'Whether it is for traffic in or out.'],
    excluded: ['string', 'Whether that traffic is left out of the count.'],
    metering_label_id: ['string', "The label's id."],
    remote_ip_prefix: ['string', 'The addresses at the other end.'],
  }),
  key: ({ properties }) => properties,
  narrow: ({ metering_label_id }) => ({ metering_label_id: String(metering_label_id) }),
  claims: ({ properties: given }) => [
    `metering ${given.metering_label_id} ${given.direction} ${given.remote_ip_prefix} ${given.excluded}`,
  ],
});
