// Servers with ports and volumes, and how long a real cloud takes over each, in milliseconds.
export const DELAYS = { request: 100, volume: 5000, server: 30_000, attachment: 5000 };

const unit = (n) => ({
  [`port${n}`]: { type: 'OS::Neutron::Port', properties: { network: 'private' } },
  [`volume${n}`]: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
  [`server${n}`]: {
    type: 'OS::Nova::Server',
    properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ port: { get_resource: `port${n}` } }] },
  },
  [`attachment${n}`]: {
    type: 'OS::Cinder::VolumeAttachment',
    properties: { instance_uuid: { get_resource: `server${n}` }, volume_id: { get_resource: `volume${n}` } },
  },
});

export const fleetOf = (servers) => Object.assign({}, ...Array.from({ length: servers }, (_, n) => unit(n)));
