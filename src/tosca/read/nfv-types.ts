// The types of ETSI's VNF descriptors (SOL001), editions 2 to 4 together, for a package that lacks its own copy.
// A structure from which Convect reads nothing is open, and so takes any fields.
import { sourceOf } from './library.js';
import { parseData } from './parse.js';

const TYPES = `
dsl_definitions:
  - &text {type: string, required: false}
  - &count {type: integer, constraints: [greater_or_equal: 0]}
  - &whole {type: integer, required: false, constraints: [greater_or_equal: 0]}
  - &flag {type: boolean, required: false}
  - &size {type: scalar-unit.size, required: false}
  - &map {type: map, required: false}
  - &list {type: list, required: false}
  - &open {type: any, required: false}
  - &image
    name: {type: string}
    version: *text
    provider: *text
    checksum: {type: tosca.datatypes.nfv.ChecksumData, required: false}
    container_format: *text
    disk_format: *text
    min_disk: *size
    min_ram: *size
    size: *size
    operating_system: *text
    supported_virtualisation_environments: *list
  - &imageData {type: tosca.datatypes.nfv.SwImageData, required: false}
  - &link {capability: tosca.capabilities.nfv.VirtualLinkable, relationship: tosca.relationships.nfv.VirtualLinksTo, occurrences: [0, 1]}
  - &storage {virtual_storage: tosca.capabilities.nfv.VirtualStorage}
  - &instances {type: map, entry_schema: tosca.datatypes.nfv.VduLevel}
  - &bitrates {type: map, entry_schema: tosca.datatypes.nfv.VirtualLinkBitrateLevel}
  - &placement {derived_from: tosca.policies.Placement, properties: {scope: {type: string}}}
data_types:
  tosca.datatypes.nfv.ChecksumData: {properties: {algorithm: {type: string}, hash: {type: string}}}
  tosca.datatypes.nfv.SwImageData: {properties: *image}
  tosca.datatypes.nfv.VduProfile: {properties: {min_number_of_instances: *count, max_number_of_instances: *count}}
  tosca.datatypes.nfv.VduLevel: {properties: {number_of_instances: *count}}
  tosca.datatypes.nfv.VirtualCpu:
    properties:
      num_virtual_cpu: {type: integer, constraints: [greater_than: 0]}
      cpu_architecture: *text
      virtual_cpu_clock: *text
      virtual_cpu_oversubscription_policy: *text
      virtual_cpu_pinning: *map
      vdu_cpu_requirements: *map
  tosca.datatypes.nfv.VirtualMemory:
    properties:
      virtual_mem_size: {type: scalar-unit.size}
      virtual_mem_oversubscription_policy: *text
      vdu_mem_requirements: *map
      numa_enabled: *flag
  tosca.datatypes.nfv.VirtualBlockStorageData:
    properties: {size_of_storage: {type: scalar-unit.size}, vdu_storage_requirements: *map, rdma_enabled: *flag}
  tosca.datatypes.nfv.VirtualObjectStorageData: {properties: {max_size_of_storage: *size}}
  tosca.datatypes.nfv.LinkBitrateRequirements: {properties: {root: *count, leaf: *whole}}
  tosca.datatypes.nfv.VirtualLinkBitrateLevel:
    properties: {bitrate_requirements: {type: tosca.datatypes.nfv.LinkBitrateRequirements}}
  tosca.datatypes.nfv.ConnectivityType: {properties: {layer_protocols: {type: list}, flow_pattern: *text}}
  tosca.datatypes.nfv.VlProfile:
    properties:
      max_bitrate_requirements: {type: tosca.datatypes.nfv.LinkBitrateRequirements}
      min_bitrate_requirements: {type: tosca.datatypes.nfv.LinkBitrateRequirements}
      qos: *map
      virtual_link_protocol_data: *list
  tosca.datatypes.nfv.ScaleInfo: {properties: {scale_level: *count}}
  tosca.datatypes.nfv.InstantiationLevel:
    properties: {description: *text, scale_info: {type: map, entry_schema: tosca.datatypes.nfv.ScaleInfo, required: false}}
  tosca.datatypes.nfv.ScalingAspect:
    properties: {name: *text, description: *text, max_scale_level: *count, step_deltas: *list}
  tosca.datatypes.nfv.VnfOperationAdditionalParameters: {}
  tosca.datatypes.nfv.VnfConfigurableProperties: {}
  tosca.datatypes.nfv.VnfAdditionalConfigurableProperties: {}
  tosca.datatypes.nfv.VnfcConfigurableProperties: {}
  tosca.datatypes.nfv.VnfcAdditionalConfigurableProperties: {}
  tosca.datatypes.nfv.VnfInfoModifiableAttributes: {}
  tosca.datatypes.nfv.VnfInfoModifiableAttributesExtensions: {}
  tosca.datatypes.nfv.VnfInfoModifiableAttributesMetadata: {}
artifact_types:
  tosca.artifacts.nfv.SwImage: {derived_from: tosca.artifacts.Deployment.Image, properties: *image}
capability_types:
  tosca.capabilities.nfv.VirtualLinkable: {derived_from: tosca.capabilities.Node}
  tosca.capabilities.nfv.VirtualBindable: {derived_from: tosca.capabilities.Node}
  tosca.capabilities.nfv.VirtualStorage: {derived_from: tosca.capabilities.Root}
  tosca.capabilities.nfv.VirtualCompute:
    derived_from: tosca.capabilities.Node
    properties:
      virtual_cpu: {type: tosca.datatypes.nfv.VirtualCpu}
      virtual_memory: {type: tosca.datatypes.nfv.VirtualMemory}
      virtual_local_storage: {type: list, entry_schema: tosca.datatypes.nfv.VirtualBlockStorageData, required: false}
      compute_requirements: *map
      requested_additional_capabilities: *map
      logical_node: *map
relationship_types:
  tosca.relationships.nfv.VirtualLinksTo: {derived_from: tosca.relationships.DependsOn}
  tosca.relationships.nfv.VirtualBindsTo: {derived_from: tosca.relationships.DependsOn}
  tosca.relationships.nfv.AttachesTo: {}
interface_types:
  tosca.interfaces.nfv.Vnflcm: {}
node_types:
  tosca.nodes.nfv.VNF:
    properties:
      descriptor_id: *text
      descriptor_version: *text
      provider: *text
      product_name: *text
      product_info_name: *text
      product_info_description: *text
      software_version: *text
      vnfm_info: *list
      flavour_id: *text
      flavour_description: *text
      localization_languages: *list
      default_localization_language: *text
      configurable_properties: *open
      modifiable_attributes: *open
      lcm_operations_configuration: *open
      monitoring_parameters: *open
      vnf_profile: *open
    requirements: [virtual_link: *link]
    interfaces: {Vnflcm: {type: tosca.interfaces.nfv.Vnflcm}}
  tosca.nodes.nfv.Vdu.Compute:
    properties:
      name: {type: string}
      description: *text
      vdu_profile: {type: tosca.datatypes.nfv.VduProfile}
      sw_image_data: *imageData
      boot_order: *open
      boot_data: *open
      nfvi_constraints: *open
      monitoring_parameters: *open
      configurable_properties: *open
    capabilities:
      virtual_compute: tosca.capabilities.nfv.VirtualCompute
      virtual_binding: tosca.capabilities.nfv.VirtualBindable
    requirements:
      - virtual_storage:
          capability: tosca.capabilities.nfv.VirtualStorage
          relationship: tosca.relationships.nfv.AttachesTo
          occurrences: [0, UNBOUNDED]
  tosca.nodes.nfv.Vdu.VirtualBlockStorage:
    properties: {virtual_block_storage_data: {type: tosca.datatypes.nfv.VirtualBlockStorageData}, sw_image_data: *imageData}
    capabilities: *storage
  tosca.nodes.nfv.Vdu.VirtualObjectStorage:
    properties: {virtual_object_storage_data: *open}
    capabilities: *storage
  tosca.nodes.nfv.Vdu.VirtualFileStorage:
    properties: {virtual_file_storage_data: *open}
    capabilities: *storage
  tosca.nodes.nfv.VnfVirtualLink:
    properties:
      connectivity_type: {type: tosca.datatypes.nfv.ConnectivityType}
      vl_profile: {type: tosca.datatypes.nfv.VlProfile}
      description: *text
      test_access: *list
      monitoring_parameters: *open
    capabilities: {virtual_linkable: tosca.capabilities.nfv.VirtualLinkable}
  tosca.nodes.nfv.Cp:
    properties: {layer_protocols: {type: list}, role: *text, description: *text, protocol: *list, trunk_mode: *flag}
  tosca.nodes.nfv.VnfExtCp: {derived_from: tosca.nodes.nfv.Cp}
  tosca.nodes.nfv.VipCp: {derived_from: tosca.nodes.nfv.Cp}
  tosca.nodes.nfv.VduCp:
    derived_from: tosca.nodes.nfv.Cp
    properties: {order: *whole, vnic_type: *text, bitrate_requirement: *whole, virtual_network_interface_requirements: *list}
    requirements:
      - virtual_link: *link
      - virtual_binding:
          capability: tosca.capabilities.nfv.VirtualBindable
          relationship: tosca.relationships.nfv.VirtualBindsTo
          occurrences: [0, 1]
group_types:
  tosca.groups.nfv.PlacementGroup: {properties: {description: *text}}
policy_types:
  tosca.policies.nfv.AffinityRule: *placement
  tosca.policies.nfv.AntiAffinityRule: *placement
  tosca.policies.nfv.ScalingAspects: {properties: {aspects: {type: map, entry_schema: tosca.datatypes.nfv.ScalingAspect}}}
  tosca.policies.nfv.VduScalingAspectDeltas: {properties: {aspect: {type: string}, deltas: *instances}}
  tosca.policies.nfv.VduInitialDelta: {properties: {initial_delta: {type: tosca.datatypes.nfv.VduLevel}}}
  tosca.policies.nfv.InstantiationLevels:
    properties: {levels: {type: map, entry_schema: tosca.datatypes.nfv.InstantiationLevel}, default_level: *text}
  tosca.policies.nfv.VduInstantiationLevels: {properties: {levels: *instances}}
  tosca.policies.nfv.VirtualLinkInstantiationLevels: {properties: {levels: *bitrates}}
  tosca.policies.nfv.VirtualLinkBitrateInitialDelta:
    properties: {initial_delta: {type: tosca.datatypes.nfv.VirtualLinkBitrateLevel}}
  tosca.policies.nfv.VirtualLinkBitrateScalingAspectDeltas: {}
  tosca.policies.nfv.SupportedVnfInterface: {properties: {interface_name: {type: string}, details: *open}}
  tosca.policies.nfv.SecurityGroupRule:
    properties:
      description: *text
      direction: {type: string, default: ingress, constraints: [valid_values: [ingress, egress]]}
      ether_type: {type: string, default: ipv4, constraints: [valid_values: [ipv4, ipv6]]}
      protocol: {type: string, default: tcp}
      port_range_min: {type: integer, default: 0, constraints: [in_range: [0, 65535]]}
      port_range_max: {type: integer, default: 65535, constraints: [in_range: [0, 65535]]}
`;

export const NFV_TYPES = sourceOf('(the types of SOL001)', parseData(TYPES, 'NFV types'));
