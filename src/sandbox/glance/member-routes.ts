// Sharing an image, and accepting or rejecting one.

import { type Context, noContent, ok, param, type Route, route } from '../core/context.js';
import { conflict, forbidden, notFound } from '../core/fault.js';
import { choice, text } from '../core/fields.js';
import { readMember } from '../core/form.js';
import type { Doc } from '../core/store.js';
import { glanceDialect } from './dialect.js';
import { type Image, images } from './images.js';
import { members } from './members.js';

function shared(image: Image): Image {
  if (image.visibility !== 'shared') throw forbidden('Only shared images have members.');
  return image;
}

function visibleMembers(context: Context): Doc[] {
  const image = shared(images.get(context));
  const seesAll = context.caller.admin || images.isOwner(context, image);
  return members.find(context, { image_id: image.id, ...(!seesAll && { member_id: context.caller.projectId }) });
}

function named(context: Context): Doc {
  const found = visibleMembers(context).find(({ member_id }) => member_id === param(context, 'member_id'));
  if (!found)
    throw notFound(`${param(context, 'member_id')} not found in the member list of the image ${param(context)}.`);
  return found;
}

export const memberRoutes: Route[] = [
  route('GET', '/images/:id/members', (context) =>
    ok({ members: visibleMembers(context).map((one) => members.view(context, one)), schema: '/v2/schemas/members' }),
  ),
  route('POST', '/images/:id/members', (context) => {
    const image_id = shared(images.own(context)).id;
    const member_id = readMember<string>(context, glanceDialect, 'member', text(255, 1));
    const id = `${image_id}/${member_id}`;
    if (members.peek(context, id))
      throw conflict(`The target member ${member_id} is already associated with image ${image_id}.`);
    return ok(members.view(context, members.save(context, { id, image_id, member_id, status: 'pending' })));
  }),
  route('GET', '/images/:id/members/:member_id', (context) => ok(members.view(context, named(context)))),
  route('PUT', '/images/:id/members/:member_id', (context) => {
    const found = named(context);
    if (!context.caller.admin && found.member_id !== context.caller.projectId)
      throw glanceDialect.forbidden('modify', 'member');
    const status = readMember(context, glanceDialect, 'status', choice('pending', 'accepted', 'rejected'));
    return ok(members.view(context, members.save(context, found, { status })));
  }),
  route('DELETE', '/images/:id/members/:member_id', (context) => {
    images.own(context);
    members.remove(context, named(context));
    return noContent;
  }),
];
