// What there is to choose from, and how its properties read in TOSCA.
import { type Data, Quantity, textOf, Version } from '../read/data.js';
import { BYTES } from '../read/units.js';

export interface Flavor {
  readonly id: string;
  readonly name: string;
  readonly vcpus: number;
  /** In MiB. */
  readonly ram: number;
  /** In GiB. */
  readonly disk: number;
  readonly extra_specs?: Readonly<Record<string, string>>;
}

/** With Glance's names. */
export interface Image {
  readonly id: string;
  readonly name: string;
  readonly min_ram?: number;
  readonly min_disk?: number;
  readonly architecture?: string;
  readonly os_type?: string;
  readonly os_distro?: string;
  readonly os_version?: string;
  readonly os_hash_algo?: string;
  readonly os_hash_value?: string;
}

/** How much more the stack may hold. What has no limit is left out. */
export type Room = Partial<Record<'servers' | 'cores' | 'ram' | 'volumes' | 'gigabytes', number>>;

export interface Offer {
  readonly flavors: readonly Flavor[];
  /** The newest first. */
  readonly images: readonly Image[];
  /** The names of the project's networks, of their subnets, and of the external networks. */
  readonly networks: Readonly<Record<'private' | 'subnets' | 'public', readonly string[]>>;
  readonly room: Room;
}

/** By name. Any currency and period will do, if all share them. */
export type Prices = Partial<Record<'flavors' | 'images' | 'providers', ReadonlyMap<string, number>>> & {
  /** For each GB of a volume. */
  readonly gigabyte?: number;
};

export const FLAVOR_PROPERTIES = ['num_cpus', 'mem_size', 'disk_size'];
export const IMAGE_PROPERTIES = ['architecture', 'type', 'distribution', 'version'];
export const GIB = 2 ** 30;

/** A flavor with 4096 MiB is sold as "4096 MB" and as "4 GB", so it answers to each. */
export const READINGS = [
  { ram: 2 ** 20, disk: GIB },
  { ram: 1e6, disk: 1e9 },
  { ram: 1e9 / 1024, disk: 1e9 },
] as const;

export function flavorProperty(flavor: Flavor, name: string, reading: (typeof READINGS)[number]): Data {
  if (name === 'num_cpus') return flavor.vcpus;
  const bytes = name === 'mem_size' ? flavor.ram * reading.ram : flavor.disk * reading.disk;
  return new Quantity(`${bytes} B`, bytes, BYTES);
}

const DISTRIBUTION =
  /almalinux|alpine|centos|cirros|coreos|debian|fedora|flatcar|freebsd|gentoo|openbsd|opensuse|rhel|rocky|sles|ubuntu|windows/;
const SYNONYMS = new Map([
  ['amd64', 'x86_64'],
  ['x64', 'x86_64'],
  ['arm64', 'aarch64'],
  ['redhat', 'rhel'],
]);

/** Spellings differ between templates and clouds. */
export const canonical = (text: string): string => SYNONYMS.get(text.toLowerCase()) ?? text.toLowerCase();

/** From its metadata, else from its name. */
export function imageProperty(image: Image, name: string): Data {
  const label = image.name.toLowerCase();
  const distribution = canonical(image.os_distro ?? DISTRIBUTION.exec(label)?.[0] ?? '');
  if (name === 'distribution') return distribution;
  if (name === 'architecture')
    return canonical(image.architecture ?? /aarch64|arm64|ppc64le|s390x/.exec(label)?.[0] ?? 'x86_64');
  if (name === 'type') return canonical(image.os_type ?? (/windows|bsd/.test(distribution) ? distribution : 'linux'));
  const version =
    image.os_version ?? /\d+(\.\d+)*/.exec(label.replace(/x86.64|a(md|rm|arch)64|ppc64le|s390x/, ''))?.[0];
  return version !== undefined && /^\d/.test(version) ? new Version(version) : null;
}

export const flavorText = ({ name, vcpus, ram, disk }: Flavor): string =>
  `${name} (${vcpus} vCPU, ${ram} MB of memory, ${disk} GB of disk)`;

export function imageText(image: Image): string {
  const facts = ['distribution', 'version', 'architecture'].map((name) => imageProperty(image, name));
  return `${image.name} (${facts.filter(Boolean).map(textOf).join(' ')})`;
}
