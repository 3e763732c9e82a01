// The flavor and the image that a request names.

import type { Context } from '../core/context.js';
import { asInput, badRequest } from '../core/fault.js';
import { type Image, images } from '../glance/images.js';
import { type Flavor, flavors } from './flavors.js';

/** A reference may be an id or an address that ends in one. */
export const idIn = (reference: unknown): string => String(reference).split('/').at(-1) ?? '';

export const flavorFor = (context: Context, reference: unknown): Flavor =>
  asInput(() => flavors.get(context, idIn(reference)));

export function imageFor(context: Context, reference: unknown, flavor: Flavor): Image {
  const image = images.peek(context, idIn(reference));
  if (!image || !images.canSee(context, image)) throw badRequest(`Image ${reference} could not be found.`);
  if (image.status !== 'active') throw badRequest(`Image ${image.id} is not active.`);
  if (flavor.ram < image.min_ram) throw badRequest("Flavor's memory is too small for requested image.");
  if (flavor.disk && flavor.disk < image.min_disk)
    throw badRequest("Flavor's disk is smaller than the minimum size specified in image metadata.");
  return image;
}
