// The nodes of a VNF descriptor (ETSI SOL001): deployment flavours, software images and what a VDU boots from.
import { posix } from 'node:path';
import { suggest } from '../../template/index.js';
import { numberOf, Quantity, textOf } from '../read/data.js';
import type { Doc, Source } from '../read/doc.js';
import { topologyOf } from '../read/library.js';
import type { Type } from '../read/types.js';
import { BYTES } from '../read/units.js';
import { concrete, type Node } from './entities.js';
import { writtenAt } from './members.js';
import { imageArtifactOf } from './operations.js';
import { fixedDoc, fixedProperty } from './properties.js';

const UNSUPPORTED_NODES = [
  ...['VnfExtCp', 'VipCp', 'VirtualCp', 'VduSubCp', 'Vdu.VirtualFileStorage', 'Vdu.VirtualObjectStorage'],
  ...['Vdu.OsContainer', 'Vdu.OsContainerDeployableUnit', 'Mciop', 'NS', 'NsVirtualLink', 'PNF', 'Sap'],
];

export function checkNfvType(type: Type, doc: Doc): void {
  const name = UNSUPPORTED_NODES.find((each) => type.is(`nfv.${each}`));
  if (name) doc.unsupported(`a node of type tosca.nodes.nfv.${name}`);
}

/** Refuses each of these parts that asks for anything. */
export function refuseAll(...parts: Doc[]): void {
  for (const part of parts.filter(({ isSet, value }) => isSet && !/^(false|\[\]|\{\})$/.test(textOf(value))))
    part.unsupported(`${part.path.at(-1)} in a VNF descriptor`);
}

/** Refuses the properties of a node that are not among those that Convect applies or that only describe it. */
export function allowOnly(node: Node, ...names: string[]): void {
  const known = [...names, 'description', 'monitoring_parameters'];
  for (const name of node.definitions('properties').keys()) {
    const written = node.assigned('properties', name);
    if (written && !known.includes(name)) refuseAll(written);
  }
  const monitored = node.assigned('properties', 'monitoring_parameters');
  if (monitored) node.scope.world.findings.warn(monitored, 'Convect collects no metrics, so this has no effect');
}

/** Of the templates that may stand in for a VNF, those of its deployment flavour. */
export function flavoursFor(vnf: Node, sources: readonly Source[]): readonly Source[] {
  // Inside a flavour, the VNF's node describes that flavour.
  const mapped = vnf.scope.mappings.get('node_type');
  if (mapped.isSet && vnf.scope.world.types.require('node', mapped).is('nfv.VNF')) return [];
  const wanted = sources.length > 0 ? fixedProperty(vnf, 'flavour_id') : undefined;
  if (wanted === undefined) return sources;
  // Later editions name the flavour in a substitution_filter instead, which the solver applies.
  const idOf = (source: Source): string | undefined => {
    const id = topologyOf(source).get('substitution_mappings').get('properties').get('flavour_id').short('value');
    return Array.isArray(id.value) ? undefined : id.optionalText();
  };
  const fitting = sources.filter((source) => [undefined, textOf(wanted)].includes(idOf(source)));
  if (fitting.length > 0) return fitting;
  const ids = sources.flatMap((source) => idOf(source) ?? []);
  return (writtenAt(vnf, 'flavour_id') ?? vnf.doc).fail(
    `The package has no deployment flavour "${textOf(wanted)}", only ${ids.join(', ')}`,
    suggest(textOf(wanted), ids),
  );
}

export interface SoftwareImage {
  readonly doc: Doc;
  /** What the image may be called in the cloud: its name in the descriptor, or that of its file. */
  readonly names: readonly string[];
  /** With the algorithm as Glance spells it. */
  readonly checksum?: { readonly algorithm: string; readonly hash: string };
  /** In bytes. */
  readonly minRam: number;
  readonly minDisk: number;
}

/** Edition 2 describes an image in the node's `sw_image_data`, and later ones in the artifact's properties. */
export function softwareImageOf(node: Node): SoftwareImage | undefined {
  const artifact = imageArtifactOf(node);
  const data = [fixedDoc(node, 'sw_image_data'), artifact?.get('properties')].find((each) => each?.isSet) ?? artifact;
  if (!data) return undefined;
  const file = artifact?.get('file').optionalText();
  const { base, name: stem } = posix.parse(file ?? '');
  const [algorithm, hash] = ['algorithm', 'hash'].map((key) => data.get('checksum').get(key).optionalText());
  const bytes = (key: string): number => numberOf(Quantity.parse(data.get(key).optionalText() ?? '', BYTES)) ?? 0;
  return {
    doc: data,
    names: [...new Set([data.get('name').optionalText() ?? '', stem, base])].filter(Boolean),
    checksum:
      algorithm && hash ? { algorithm: algorithm.replace('-', '').toLowerCase(), hash: hash.toLowerCase() } : undefined,
    minRam: bytes('min_ram'),
    minDisk: bytes('min_disk'),
  };
}

export const storagesOf = (vdu: Node): Node[] =>
  vdu.links('AttachesTo').map((link) => {
    const { node } = concrete(link.target);
    return node.kind === 'volume' ? node : link.doc.unsupported('virtual_storage that is not block storage');
  });

/** The first of `boot_order`; else, for a VDU with no image of its own, its first storage with one. */
export function bootVolumeOf(vdu: Node): Node | undefined {
  const storages = storagesOf(vdu);
  const order = fixedDoc(vdu, 'boot_order');
  // Later editions have a flag here, which means the order of the requirements.
  if (order.value === true) return storages[0];
  const [first] = Array.isArray(order.value) ? order.items() : [];
  if (first)
    return (
      storages.find(({ name }) => name === first.text()) ?? first.fail(`"${vdu.name}" has no such virtual_storage`)
    );
  return softwareImageOf(vdu) ? undefined : storages.find(softwareImageOf);
}
