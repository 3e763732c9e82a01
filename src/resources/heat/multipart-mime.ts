import { defineResource, type Infer, prop } from '../../plugin/index.js';
import { isUuid } from '../shared/finder.js';
import { isMultipart, leavesOf, multipart, part } from '../shared/mime.js';
import { configProperties, storedConfig } from './software-config.js';

const properties = {
  group: configProperties.group,
  parts: prop
    .list(
      'The parts, in order.',
      prop.object('A part.', {
        config: prop.string('Its text, or the id of a software config.').required(),
        filename: prop.string('A name for it.'),
        type: prop.string('Whether it is text, or itself has parts.').default('text').oneOf('text', 'multipart'),
        subtype: prop
          .string('Such as x-shellscript. Without it, cloud-init goes by the first line.')
          .pattern('[\\w.+-]*'),
      }),
    )
    .default([]),
};

export const multipartMime = defineResource({
  type: 'OS::Heat::MultipartMime',
  description:
    "Joins scripts and configs into one message for cloud-init, stored as a software config that a server's user_data can refer to.",
  properties,
  ...storedConfig<Infer<typeof properties>>(async ({ properties: { group, parts }, softwareConfigs }) => {
    const written: string[] = [];
    for (const [index, { config, filename = '', type, subtype }] of parts.entries()) {
      const stored = isUuid(config) ? await softwareConfigs.get(config) : undefined;
      const text = stored ? String(stored.config ?? '') : config;
      if (type === 'multipart' && text.trim() && !isMultipart(text))
        throw new Error(`Part ${index + 1} is not a multipart message.`);
      if (isMultipart(text) && (type === 'multipart' || !subtype)) written.push(...leavesOf(text));
      else if (type === 'text') written.push(part(filename, subtype || 'plain', text));
    }
    return { group, config: multipart(written) };
  }),
});
