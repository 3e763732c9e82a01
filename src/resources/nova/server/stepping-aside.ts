// How a server gives its ports and volumes to another resource, and takes them back.
import type {
  BlockedStep,
  Blocker,
  Claim,
  Context,
  Footprint,
  KeyContext,
  ReadContext,
} from '../../../plugin/index.js';
import { attach, attachmentClaim, detach, type Link } from '../../cinder/attaching.js';
import { linkKey } from '../../neutron/keys.js';
import { addressClaim, pinKey } from '../../neutron/port-settings.js';
import { networksEffect } from './effects.js';
import { claimsOf, entriesOf, syncInterfaces } from './interfaces.js';
import { Machine, type Server } from './machine.js';
import { type Plan, portsOf } from './ports.js';
import type { Properties } from './properties.js';
import { type Fates, givenVolumes, volumeFates } from './volumes.js';

type Attached = { id: string; delete_on_termination?: boolean };

const attachedTo = (server: Server): Attached[] => (server['os-extended-volumes:volumes_attached'] ?? []) as Attached[];

export function claims({ properties, idOf }: KeyContext<Properties>): (string | Claim)[] {
  // Nova cannot detach the volume that a server boots from.
  const volumes = givenVolumes(properties).map(({ volume, isRoot }) => ({
    key: attachmentClaim(idOf('cinder.volume', volume)),
    isFixed: isRoot,
  }));
  return [...(properties.networks ?? []).flatMap(claimsOf), ...volumes];
}

export function footprint({ properties: { networks = [] } }: KeyContext<Properties>): Footprint {
  const links = networks.flatMap(({ floating_ip, port }) => (floating_ip && port ? linkKey(floating_ip, port) : []));
  const pins = networks.flatMap(({ network, fixed_ip }) => (network && fixed_ip ? pinKey(network, fixed_ip) : []));
  return { keys: [...links, ...pins] };
}

/** The volumes that another resource is to have, and that this cloud's Nova cannot be kept from deleting. */
export async function doomedVolumes(context: ReadContext<Properties>, { deleted }: Fates): Promise<string[]> {
  const doomed: string[] = [];
  for (const id of deleted) if (await context.isWanted(attachmentClaim(id))) doomed.push(id);
  return doomed;
}

export async function blockers(context: ReadContext<Properties>, step: BlockedStep<Properties>): Promise<Blocker[]> {
  if (step.kind === 'delete') {
    const doomed = step.isFirst ? await doomedVolumes(context, await volumeFates(context)) : [];
    return doomed.map((id) => ({ what: `the volume ${id}, which this cloud would delete with it,`, heldBy: [] }));
  }
  const isReplugged =
    step.kind === 'release' ||
    (step.changed.has('networks') && networksEffect(step.next.networks, step.previous.networks));
  // Such an association names only the server, so it does not notice that its port has gone.
  return isReplugged ? [{ heldBy: [`floating IP of server ${context.physicalId}`] }] : [];
}

/** Lets the guest write out its disks before they are taken from it. */
export async function stop(context: Context<Properties>): Promise<void> {
  const machine = new Machine(context);
  if ((await machine.read())?.status !== 'ACTIVE') return;
  await context.record({ data: { wasRunning: true } });
  await machine.reach('SHUTOFF', 'os-stop');
}

const releasedVolumes = ({ data }: Context<Properties>): Link[] => (data.releasedVolumes ?? []) as Link[];

async function releaseVolumes(context: Context<Properties>, keys: readonly string[]): Promise<void> {
  const machine = new Machine(context);
  for (const { id, delete_on_termination } of attachedTo(await machine.get<Server>())) {
    if (!keys.includes(attachmentClaim(id))) continue;
    await stop(context);
    const deleteOnTermination = delete_on_termination === true && (await machine.service.supports('2.79'));
    const link = { server: machine.id, volume: id, deleteOnTermination };
    const others = releasedVolumes(context).filter(({ volume }) => volume !== id);
    await context.record({ data: { releasedVolumes: [...others, link] } });
    await detach(context, link);
  }
}

export async function release(context: Context<Properties>, keys: readonly string[]): Promise<void> {
  await releaseVolumes(context, keys);
  const attached = await portsOf(context);
  const entries = [...entriesOf(context, context.properties.networks, attached)];
  const kept = entries.flatMap(([id, nic]): Plan[] => {
    const port = attached.find((each) => each.id === id);
    const held = [...claimsOf(nic), ...(port?.fixed_ips.map(({ ip_address }) => addressClaim(ip_address)) ?? [])];
    return port && !held.some((key) => keys.includes(key)) ? [nic] : [];
  });
  if (kept.length < entries.length)
    await syncInterfaces(context, context.properties.networks, kept.length > 0 ? kept : [{ allocate_network: 'none' }]);
}

export async function reclaim(context: Context<Properties>): Promise<void> {
  await syncInterfaces(context, context.properties.networks, context.properties.networks);
  for (const link of releasedVolumes(context)) await attach(context, link);
  if (context.data.wasRunning) await new Machine(context).reach('ACTIVE', 'os-start');
  await context.record({ data: { releasedVolumes: undefined, wasRunning: undefined } });
}
