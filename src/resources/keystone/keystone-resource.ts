// What Keystone's types share, on top of the REST helper.
import { type Document, type Props, prop, type ReadContext } from '../../plugin/index.js';
import { inDescription } from '../shared/markings.js';
import { type RestType, restResource } from '../shared/rest-resource.js';

const MAX_NAME_LENGTH = 64;

export const name = prop.string('Its name. By default, one is made up.').updatable();
export const description = prop.string('What it is for.').updatable();
export const enabled = prop.boolean('Whether it can be used.').default(true).updatable();
export const domain = prop.idOf('keystone.domain', 'The domain that it is in.').sentAs('domain_id');

const nameOf = (context: ReadContext<Document>): string =>
  String(context.properties.name || context.defaultName(MAX_NAME_LENGTH));

/** A type whose names are unique in a domain, or in the whole cloud. */
export function keystoneResource<S extends Props>(declared: RestType<S>): ReturnType<typeof restResource<S>> {
  return restResource<S>({
    marking: inDescription((context) => ({
      name: nameOf(context),
      domain_id: context.properties.domain as string | undefined,
    })),
    claims: ({ properties }) =>
      properties.name ? [`${declared.api.noun} ${properties.name} in ${properties.domain ?? 'the cloud'}`] : [],
    ...declared,
    adjust(fields, context, update) {
      const named = 'name' in fields ? { ...fields, name: nameOf(context) } : fields;
      return declared.adjust?.(named, context, update) ?? named;
    },
  });
}
