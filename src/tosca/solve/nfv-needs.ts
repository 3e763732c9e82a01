// What the VDUs and the storage of a VNF descriptor ask of flavors and images.
import { type Data, numberOf, textOf } from '../read/data.js';
import { type Doc, ToscaError } from '../read/doc.js';
import { parseData } from '../read/parse.js';
import type { Node } from '../topology/entities.js';
import { bootVolumeOf, refuseAll, type SoftwareImage, softwareImageOf } from '../topology/nfv.js';
import { fixedDoc } from '../topology/properties.js';
import { gap } from './filters.js';
import type { Decision } from './model.js';
import { canonical, type Flavor, GIB, type Image, imageProperty, imageText } from './offer.js';
import { type Problem, presenceOf, type Sizing } from './problem.js';

const MIB = 2 ** 20;

/** An image with the checksum, or else one of the name: Glance may convert an image as it imports it, which changes its hash. */
function narrowImage(
  { model }: Problem,
  node: Node,
  decision: Decision<Image>,
  { doc, names, checksum }: SoftwareImage,
): void {
  const images = decision.options.map(({ value }) => value);
  const comparable = images.filter(({ os_hash_algo }) => checksum && os_hash_algo === checksum.algorithm);
  const same = comparable.filter(({ os_hash_value }) => os_hash_value === checksum?.hash);
  const fitting = new Set(
    same.length > 0 ? same : images.filter(({ id, name }) => names.includes(name) || names.includes(id)),
  );
  const doubtful = same.length > 0 ? undefined : comparable.find((image) => fitting.has(image));
  if (doubtful)
    node.scope.world.findings.warn(doc, `The cloud's image "${doubtful.name}" has another checksum than this`);
  const text = `an uploaded image ${checksum ? 'with this checksum, or ' : ''}named ${names.map((name) => `"${name}"`).join(' or ')}`;
  model.narrow(decision, text, doc, (image) => Number(!fitting.has(image)));
}

export function addVolumeImage(problem: Problem, volume: Node): void {
  const { offer, model } = problem;
  const wanted = softwareImageOf(volume);
  if (!offer || !wanted) return;
  if (offer.images.length === 0) wanted.doc.fail('The cloud offers no image');
  const options = offer.images.map((value) => ({ key: value.id, text: imageText(value), value }));
  const decision = model.choose(`${volume.id}.image`, options, presenceOf(problem, volume));
  narrowImage(problem, volume, decision, wanted);
  problem.volumeImages.set(volume, decision);
}

/** `nova_extra_specs` is a map, written as text. */
function extraSpecsIn(doc: Doc): [string, Data][] {
  if (!doc.isSet) return [];
  try {
    const specs = parseData(textOf(doc.value), doc.source.name);
    if (specs instanceof Map) return [...specs];
  } catch (error) {
    if (!(error instanceof ToscaError)) throw error;
  }
  return doc.fail('nova_extra_specs must be a map in JSON or YAML');
}

/** Without `sizing`, as in a draft, the VDU's needs are only checked. */
export function addVduNeeds(problem: Problem, vdu: Node, sizing: Sizing | undefined): void {
  const compute = vdu.capabilities.get('virtual_compute') ?? vdu.doc.fail('A VDU needs the capability virtual_compute');
  const part = (name: string): Doc => fixedDoc(compute, name);
  const [cpu, memory, requirements] = [part('virtual_cpu'), part('virtual_memory'), part('compute_requirements')];
  const [disk, secondDisk] = part('virtual_local_storage').items();
  const others = (doc: Doc | undefined, ...known: string[]): Doc[] =>
    (doc?.entries() ?? []).flatMap(([key, member]) => (known.includes(key) ? [] : member));
  refuseAll(
    part('logical_node'),
    ...others(cpu, 'num_virtual_cpu', 'cpu_architecture'),
    ...others(memory, 'virtual_mem_size'),
    ...others(disk, 'size_of_storage'),
    ...others(requirements, 'nova_extra_specs'),
  );
  secondDisk?.unsupported('a second local disk', 'Use a VirtualBlockStorage node.');
  const specs = extraSpecsIn(requirements.get('nova_extra_specs'));
  const bootVolume = bootVolumeOf(vdu);
  if (!sizing) return;

  const need = (text: string, doc: Doc, miss: (flavor: Flavor) => number): void =>
    problem.model.narrow(sizing.flavor, text, doc, miss);
  const atLeast = (text: string, doc: Doc, amount: number, offered: (flavor: Flavor) => number): void =>
    need(text, doc, (flavor) => (offered(flavor) >= amount ? 0 : gap(offered(flavor), amount)));
  const written = (doc: Doc | undefined, offered: (flavor: Flavor) => number): void => {
    if (doc?.isSet) atLeast(`${doc.path.at(-1)} at least ${doc.text()}`, doc, numberOf(doc.value) ?? 0, offered);
  };
  const image = softwareImageOf(bootVolume ?? vdu);
  if (image) narrowImage(problem, vdu, sizing.image, image);
  const architecture = cpu.get('cpu_architecture');
  if (architecture.isSet) {
    const wanted = canonical(architecture.text().replace(/^x86$/i, 'x86_64').replace(/^arm$/i, 'aarch64'));
    problem.model.narrow(sizing.image, `architecture ${wanted}`, architecture, (each) =>
      Number(imageProperty(each, 'architecture') !== wanted),
    );
  }
  for (const [key, value] of specs)
    need(`the extra spec ${key}=${textOf(value)}`, requirements, ({ extra_specs }) =>
      Number(extra_specs?.[key] !== textOf(value)),
    );

  // Tacker's packages name a flavor in this way, and that flavor then takes the place of the sizes.
  const named = others(part('requested_additional_capabilities'))
    .filter((each) => each.get('support_mandatory').value === true)
    .map((each) => each.get('requested_additional_capability_name'));
  for (const name of named) need(`the name ${name.text()}`, name, (flavor) => Number(flavor.name !== name.text()));
  if (named.length > 0) return;
  written(cpu.get('num_virtual_cpu'), ({ vcpus }) => vcpus);
  written(memory.get('virtual_mem_size'), ({ ram }) => ram * MIB);
  if (image?.minRam) atLeast("the image's min_ram", image.doc, image.minRam, ({ ram }) => ram * MIB);
  if (bootVolume) return;
  written(disk?.get('size_of_storage'), (flavor) => flavor.disk * GIB);
  atLeast(
    'a disk for the image',
    image?.doc ?? vdu.doc,
    Math.max(1, image?.minDisk ?? 0),
    (flavor) => flavor.disk * GIB,
  );
}
