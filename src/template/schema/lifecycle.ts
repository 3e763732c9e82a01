// What a resource's member `lifecycle` may hold.
import { type PropertySchemas, prop, schemasOf } from './schema.js';

export const LIFECYCLE: PropertySchemas = schemasOf({
  protect: prop.boolean('Refuses to replace, erase or delete it, until a template says "protect: false".'),
  ignore: prop.list(
    'What someone else manages once it is made.',
    prop.string('PROPERTY, or PROPERTY.KEY for one key of a map.'),
  ),
  replace: prop
    .string('Whether its replacement is made before the old one is deleted, or after.')
    .oneOf('create_first', 'delete_first'),
});
