// The choice of a flavor and an image for each server, and the quota that they share.

import { type Data, numberOf, textOf, Version } from '../read/data.js';
import { type Doc, pick } from '../read/doc.js';
import { type Node, serverOf } from '../topology/entities.js';
import { writtenAt } from '../topology/members.js';
import { bootVolumeOf } from '../topology/nfv.js';
import { imageArtifactOf } from '../topology/operations.js';
import { fixedDoc, fixedProperty, property } from '../topology/properties.js';
import { applyClause, clausesOf, gap } from './filters.js';
import { atMost, type Decision, type Term } from './model.js';
import { addVduNeeds, addVolumeImage } from './nfv-needs.js';
import {
  canonical,
  FLAVOR_PROPERTIES,
  type Flavor,
  flavorProperty,
  flavorText,
  GIB,
  IMAGE_PROPERTIES,
  type Image,
  imageProperty,
  imageText,
  type Offer,
  READINGS,
  type Room,
} from './offer.js';
import { inMillionths, type Problem, presenceOf, type Sizing } from './problem.js';

/** How many of a node there are at first. */
function copiesOf({ policies }: Problem, node: Node): number {
  const isScaled = (target: Node): boolean =>
    serverOf(target) === node ||
    (target.hosting === node.addedFor && node.addedFor !== undefined) ||
    target.links('AttachesTo').some((link) => link.target.node === node);
  return policies.scalings.find(({ targets }) => targets.some(isScaled))?.initial ?? 1;
}

function choose(problem: Problem, { flavors, images }: Offer, server: Node): Sizing {
  const { model, prices } = problem;
  if (flavors.length === 0 || images.length === 0)
    server.doc.fail(`The cloud offers no ${flavors.length ? 'image' : 'flavor'}`);
  const [when, copies] = [presenceOf(problem, server), Math.max(1, copiesOf(problem, server))];
  const priceOf = (flavor: Flavor): number => inMillionths(prices?.flavors?.get(flavor.name));
  const flavorOptions = flavors
    .toSorted((a, b) => priceOf(a) - priceOf(b) || a.vcpus - b.vcpus || a.ram - b.ram || a.disk - b.disk)
    .map((value) => {
      const cost = {
        price: priceOf(value) * copies,
        vcpus: value.vcpus * copies,
        ram: value.ram * copies,
        disk: value.disk * copies,
      };
      return { key: value.name, text: flavorText(value), value, cost };
    });
  const imageOptions = images.map((value) => {
    const cost = { price: inMillionths(prices?.images?.get(value.name)) * copies };
    return { key: value.id, text: imageText(value), value, cost };
  });
  return {
    flavor: model.choose(`${server.id}.flavor`, flavorOptions, when),
    image: model.choose(`${server.id}.image`, imageOptions, when),
  };
}

/** An image of 14.04.5 serves for 14.04, and one of 18 for 18.0. */
function imageMiss(offered: Data, wanted: Data): number {
  if (!(wanted instanceof Version)) return Number(offered !== canonical(textOf(wanted)));
  if (!(offered instanceof Version)) return 1;
  const at = wanted.parts.findIndex((part, index) => part !== (offered.parts[index] ?? 0));
  return at < 0 ? 0 : gap(offered.parts[at] ?? 0, wanted.parts[at]) / (at + 2) ** 4;
}

function addNeeds({ model }: Problem, server: Node, { flavor, image }: Sizing): void {
  const [host, os] = ['host', 'os'].map((name) => server.capabilities.get(name));
  const pin = <T extends Flavor | Image>(decision: Decision<T>, name: Data | undefined, doc: Doc | undefined): void => {
    if (name !== undefined && doc)
      model.narrow(decision, `the name ${textOf(name)}`, doc, (each) =>
        Number(![each.id, each.name].includes(textOf(name))),
      );
  };
  const artifact = imageArtifactOf(server)?.get('file');
  pin(flavor, fixedProperty(server, 'flavor'), writtenAt(server, 'flavor'));
  pin(image, fixedProperty(server, 'image'), writtenAt(server, 'image'));
  pin(image, artifact?.text(), artifact);
  for (const name of IMAGE_PROPERTIES) {
    const [wanted, doc] = [fixedProperty(os, name), os && writtenAt(os, name)];
    if (wanted !== undefined && doc)
      model.narrow(image, `${name} ${textOf(wanted)}`, doc, (each) => imageMiss(imageProperty(each, name), wanted));
  }
  for (const name of FLAVOR_PROPERTIES) {
    const [wanted, doc] = [fixedProperty(host, name), host && writtenAt(host, name)];
    const miss = (each: Flavor): number => {
      const [offered = 0, needed = 0] = [numberOf(flavorProperty(each, name, READINGS[0])), numberOf(wanted)];
      return offered >= needed ? 0 : gap(offered, needed);
    };
    if (wanted !== undefined && doc) model.narrow(flavor, `${name} at least ${textOf(wanted)}`, doc, miss);
  }
  if (writtenAt(server, 'flavor')) return;
  if (flavor.options.some(({ value }) => value.disk === 0))
    model.narrow(flavor, 'a disk to boot from', server.doc, ({ disk }) => Number(disk === 0));
}

function addPriceList({ model, prices }: Problem, server: Node, { flavor }: Sizing): void {
  if (prices?.flavors && !writtenAt(server, 'flavor'))
    model.narrow(flavor, 'a price in the price file', server.doc, ({ name }) => Number(!prices.flavors?.has(name)));
}

function addImageMinimums({ model }: Problem, server: Node, { flavor, image }: Sizing): void {
  const usesDisk = !(server.isNfv && bootVolumeOf(server));
  const minimumOf = ({ min_ram = 0, min_disk = 0 }: Image): string =>
    `${min_ram} MB of memory and ${min_disk} GB of disk`;
  for (const [minimum, { min_ram = 0, min_disk = 0 }] of new Map(
    image.options.map(({ value }) => [minimumOf(value), value]),
  )) {
    const images = image.options.filter(({ value }) => minimumOf(value) === minimum);
    const small = flavor.options.filter(
      ({ value }) => value.ram < min_ram || (usesDisk && value.disk > 0 && value.disk < min_disk),
    );
    const names = `${images[0]?.value.name}${images.length > 1 ? ` and ${images.length - 1} more` : ''}`;
    const row = atMost(
      1,
      [...images, ...small].map(({ literal }) => literal),
    );
    if (small.length > 0) model.require(`${server.id}: the image ${names} needs ${minimum}`, server.doc, [row]);
  }
}

/** In GB, for a volume that is to be made. */
export function volumeSize(node: Node): number | undefined {
  if (property(node, 'volume_id') !== undefined) return undefined;
  const bytes = numberOf(
    node.isNfv
      ? fixedDoc(node, 'virtual_block_storage_data').get('size_of_storage').value
      : fixedProperty(node, 'size'),
  );
  return bytes === undefined ? undefined : Math.max(1, Math.ceil(bytes / GIB));
}

function addQuota(problem: Problem, room: Room, topology: Doc): void {
  const usage: Record<keyof Room, Term[]> = { servers: [], cores: [], ram: [], volumes: [], gigabytes: [] };
  for (const [node, when] of problem.presence) {
    const [sizing, size] = [problem.sizings.get(node), node.kind === 'volume' ? volumeSize(node) : undefined];
    const copies = sizing || size ? copiesOf(problem, node) : 0;
    if (sizing) usage.servers.push([when, copies]);
    for (const { value, literal } of sizing?.flavor.options ?? []) {
      usage.cores.push([literal, value.vcpus * copies]);
      usage.ram.push([literal, value.ram * copies]);
    }
    if (size === undefined) continue;
    usage.volumes.push([when, copies]);
    usage.gigabytes.push([when, size * copies]);
    const cost = problem.model.costs[when] ?? {};
    cost.disk = (cost.disk ?? 0) + size * copies;
    cost.price = (cost.price ?? 0) + inMillionths(problem.prices?.gigabyte) * size * copies;
  }
  for (const [name, bound] of Object.entries(room)) {
    const terms = usage[name as keyof Room];
    const text = `the project's quota leaves room for ${bound} ${name === 'ram' ? 'MB of memory' : name}`;
    if (terms.length > 0) problem.model.require(text, topology.get('node_templates'), [{ terms, bound }]);
  }
}

export function addSizing(problem: Problem, topology: Doc): void {
  const { offer, model } = problem;
  for (const [server, when] of [...problem.presence].filter(([{ kind }]) => kind === 'server')) {
    server.scope.world.findings.attempt(() => {
      const host = server.capabilities.get('host');
      if (host) writtenAt(host, 'cpu_frequency')?.unsupported('cpu_frequency, which flavors do not tell');
      if (offer) {
        const sizing = choose(problem, offer, server);
        problem.sizings.set(server, sizing);
        if (!server.isNfv) addNeeds(problem, server, sizing);
        addPriceList(problem, server, sizing);
        addImageMinimums(problem, server, sizing);
      }
      if (server.isNfv) addVduNeeds(problem, server, problem.sizings.get(server));
      const filter = pick(server.docs, 'node_filter');
      for (const clause of filter ? clausesOf(filter, server) : [])
        if (applyClause(problem, clause, { node: server }, when) > 0)
          model.require(`${server.id} does not have ${clause.text}`, clause.doc, [atMost(0, [when])]);
    });
  }
  for (const volume of [...problem.presence.keys()].filter(({ kind, isNfv }) => kind === 'volume' && isNfv))
    volume.scope.world.findings.attempt(() => addVolumeImage(problem, volume));
  if (offer) addQuota(problem, offer.room, topology);
}
