import { service } from './support.js';

const IMPORTS = { imports: ['etsi_nfv_sol001_common_types.yaml', 'etsi_nfv_sol001_vnfd_types.yaml'] };

export const descriptor = (nodes, topology = {}, top = {}) => service(nodes, topology, { ...IMPORTS, ...top });

export const vdu = (image, { cpus = 1, min = 1, max = 3, compute = {}, properties = {}, ...more } = {}) => ({
  type: 'tosca.nodes.nfv.Vdu.Compute',
  properties: {
    name: 'vdu',
    vdu_profile: { min_number_of_instances: min, max_number_of_instances: max },
    sw_image_data: typeof image === 'string' ? { name: image } : image,
    ...properties,
  },
  capabilities: {
    virtual_compute: {
      properties: {
        virtual_cpu: { num_virtual_cpu: cpus },
        virtual_memory: { virtual_mem_size: '512 MB' },
        ...compute,
      },
    },
  },
  ...more,
});

export const storage = (image) => ({
  type: 'tosca.nodes.nfv.Vdu.VirtualBlockStorage',
  properties: { virtual_block_storage_data: { size_of_storage: '1 GB' }, sw_image_data: image && { name: image } },
});

export const point = (virtual_binding, virtual_link, properties = {}) => ({
  type: 'tosca.nodes.nfv.VduCp',
  properties: { layer_protocols: ['ipv4'], ...properties },
  requirements: [{ virtual_binding }, ...(virtual_link ? [{ virtual_link }] : [])],
});

export const link = (cidr, leaf) => ({
  type: 'tosca.nodes.nfv.VnfVirtualLink',
  properties: {
    connectivity_type: { layer_protocols: ['ipv4'] },
    vl_profile: {
      max_bitrate_requirements: { root: 1e9, leaf },
      min_bitrate_requirements: { root: 0 },
      virtual_link_protocol_data: [
        { associated_layer_protocol: 'ipv4', l3_protocol_data: { ip_version: 'ipv4', cidr } },
      ],
    },
  },
});

export const policy = (type, properties, ...targets) => ({
  [type]: { type: `tosca.policies.nfv.${type}`, properties, targets },
});

export const aspect = (number_of_instances, ...targets) => [
  policy('ScalingAspects', { aspects: { work: { max_scale_level: 2, step_deltas: ['step'] } } }),
  policy('VduScalingAspectDeltas', { aspect: 'work', deltas: { step: { number_of_instances } } }, ...targets),
];
