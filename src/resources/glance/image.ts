import { isUnknown, prop, unwrap, type ValueMap } from '../../plugin/index.js';
import { oldName } from '../shared/old-name.js';
import { webImage } from './sources.js';

function translate(values: ValueMap): ValueMap {
  const isPublic = unwrap(values.get('is_public') ?? false);
  if (isUnknown(isPublic)) return new Map(values).set('visibility', isPublic);
  return /^true$/i.test(String(isPublic)) ? new Map(values).set('visibility', 'public') : values;
}

/** It was made for an API that is gone, but an import does the same job. */
export const image = oldName(
  'OS::Glance::Image',
  { ...webImage, translate },
  {
    is_public: prop.boolean('Whether all projects see it.').default(false),
  },
);
