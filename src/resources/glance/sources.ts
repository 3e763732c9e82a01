// The types of image, which differ in where the data comes from.
import { dataLoss, prop } from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { lookedUp } from '../shared/inventory.js';
import { images } from './api.js';
import { imageResource } from './image-resource.js';
import { importFrom } from './importing.js';

export const webImage = imageResource({
  type: 'OS::Glance::WebImage',
  description: 'An image whose data Glance fetches from a URL.',
  inventory: lookedUp('image', images),
  loss: dataLoss('Its data is erased, and its URL may no longer give the same.'),
  source: { location: prop.string('The URL that Glance fetches the data from.').required() },
  fill: (context, item) => importFrom(context, item, context.properties.location),
});

export const uploadedImage = imageResource({
  type: 'OS::Glance::UploadedImage',
  description: 'A small image whose data the template gives, such as a disk of settings or a network boot loader.',
  loss: dataLoss('Its data is erased.'),
  source: { data: prop.string('Its data, in base64. Only an image that was adopted can do without.') },
  check({ properties, report }) {
    if (/[^A-Za-z0-9+/=\s]/.test(known(properties.data) ?? '')) report.error('data', 'The data is not base64.');
  },
  async fill(context, item) {
    const { data } = context.properties;
    if (!data) throw new Error('A new image needs "data".');
    const upload = { body: Buffer.from(data, 'base64'), headers: { 'content-type': 'application/octet-stream' } };
    await context.waitFor(`the image ${item.id} to have its data`, async () => {
      // An upload that was cut short leaves the image queued again.
      if ((await item.get()).status === 'queued')
        await item.service.request('PUT', `${item.path}/file`, { ...upload, repeatable: false });
      return !item.is('busy', await item.get());
    });
    await item.ready(context);
  },
});
