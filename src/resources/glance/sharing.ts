// The two sides of sharing an image: its owner names a member, and that project accepts it.
import {
  type Cloud,
  type Context,
  type Document,
  downtime,
  hasStatus,
  prop,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { namedResource } from '../shared/named-resource.js';
import { RestItem } from '../shared/rest-item.js';
import { images } from './api.js';

export const IMAGE_MEMBER = 'OS::Glance::ImageMember';

const image = prop.idOf('glance.image', 'The image, whose visibility is "shared".').required();
const membersPath = (id: string): string => `/images/${segment(id)}/members`;

async function readMember(cloud: Cloud, id: string, member: string): Promise<Document | undefined> {
  try {
    return await unlessGone(cloud.service(images.service).get(`${membersPath(id)}/${segment(member)}`));
  } catch (error) {
    // Glance refuses to show the members of an image that is not shared.
    if (hasStatus(error, 403) && (await new RestItem(images, cloud, id).read())?.visibility !== 'shared')
      return undefined;
    throw error;
  }
}

export const imageMember = namedResource({
  type: IMAGE_MEMBER,
  description: 'Shares an image with another project.',
  service: images.service,
  noun: 'image member',
  effects: { delete: downtime('That project can no longer use the image.') },
  properties: { image, member: prop.string("That project's id.").required() },
  idOf: (given) => `${given.image}/${given.member}`,
  read: ({ cloud, properties }) => readMember(cloud, properties.image, properties.member),
  make: ({ cloud, properties: { image: id, member } }) =>
    cloud.service(images.service).post(membersPath(id), { member }),
  remove: ({ cloud, properties: { image: id, member } }) =>
    unlessGone(cloud.service(images.service).delete(`${membersPath(id)}/${segment(member)}`)),
});

function answer({ cloud, stack, properties }: Context<{ image: string }>, status: string): Promise<unknown> {
  return cloud.service(images.service).put(`${membersPath(properties.image)}/${segment(stack.projectId)}`, { status });
}

export const imageAcceptance = namedResource({
  type: 'OS::Glance::ImageAcceptance',
  description: "This project's answer to an image that is shared with it. An accepted image is in its lists.",
  service: images.service,
  noun: 'answer to the image',
  effects: { delete: downtime('The image can no longer be found by its name.') },
  properties: {
    image,
    status: prop.string('The answer.').default('accepted').oneOf('accepted', 'rejected').updatable(),
  },
  idOf: (given) => `${given.image}/answer`,
  async read({ cloud, stack, properties }) {
    const member = await readMember(cloud, properties.image, stack.projectId);
    return member?.status === 'pending' ? undefined : member;
  },
  make: (context) => answer(context, context.properties.status),
  update: async (context) => void (await answer(context, context.properties.status)),
  remove: (context) => answer(context, 'pending'),
  drift: ({ properties }, { status }) => (status === properties.status ? {} : { status }),
});
