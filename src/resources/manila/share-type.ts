import { type Document, prop, type ReadContext, segment, unlessGone } from '../../plugin/index.js';
import { inDescription } from '../shared/markings.js';
import { metadataText } from '../shared/metadata.js';
import { restResource } from '../shared/rest-resource.js';
import { shareTypes } from './api.js';

const OWN_SPECS = ['driver_handles_share_servers', 'snapshot_support'] as const;

const specsOf = ({ values }: ReadContext<unknown>): Document => metadataText(values.get('extra_specs'));

function otherSpecs(type: Document): Document {
  return Object.fromEntries(
    Object.entries(type.extra_specs ?? {}).filter(([key]) => !OWN_SPECS.some((own) => own === key)),
  );
}

export const shareType = restResource({
  type: 'OS::Manila::ShareType',
  description: 'A kind of share that users may ask for.',
  api: shareTypes,
  marking: inDescription(() => ({ is_public: 'all' })),
  properties: {
    name: prop.string('Its name.').required(),
    is_public: prop.boolean('Whether all projects may use it.').default(true).sentAs('share_type_access:is_public'),
    driver_handles_share_servers: prop.boolean('Whether Manila makes a server on a share network.').required(),
    extra_specs: prop.map('What a back end must offer.').updatable(),
    snapshot_support: prop.boolean('Whether a back end must offer snapshots.').default(true),
  },
  unsent: OWN_SPECS,
  adjust: (fields, { properties }, update) =>
    update ? fields : { ...fields, extra_specs: Object.fromEntries(OWN_SPECS.map((key) => [key, properties[key]])) },
  setters: {
    async extra_specs(context, item) {
      const extra_specs = specsOf(context);
      for (const key of Object.keys(otherSpecs(await item.get())))
        if (!Object.hasOwn(extra_specs, key))
          await unlessGone(item.service.delete(`${item.path}/extra_specs/${segment(key)}`));
      if (Object.keys(extra_specs).length > 0) await item.service.post(`${item.path}/extra_specs`, { extra_specs });
    },
  },
  claims: ({ properties }) => [`share type ${properties.name}`],
  drift(_found, context, type) {
    const actual = type.extra_specs as Document;
    // Manila spells booleans its own way.
    const isSame = Object.entries(specsOf(context)).every(
      ([key, value]) => String(actual[key]).toLowerCase() === String(value).toLowerCase(),
    );
    return isSame ? {} : { extra_specs: otherSpecs(type) };
  },
});
