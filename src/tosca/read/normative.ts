// The types of the Simple Profile, 1.0 to 1.3 together, without their `tosca.KIND.` prefixes.
import { sourceOf } from './library.js';
import { parseData } from './parse.js';

const TYPES = `
dsl_definitions:
  - &text {type: string, required: false}
  - &whole {type: integer, required: false}
  - &flag {type: boolean, required: false}
  - &size {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 B]}
  - &version {type: version, required: false}
  - &map {type: map, required: false}
  - &texts {type: list, entry_schema: string, required: false}
  - &port {type: PortDef, required: false}
  - &credential {type: Credential, required: false}
  - &any [0, UNBOUNDED]
data_types:
  Root: {}
  json: {derived_from: string}
  xml: {derived_from: string}
  Credential:
    properties: {protocol: *text, token_type: {type: string, default: password}, token: {type: string}, keys: *map, user: *text}
  TimeInterval:
    properties: {start_time: {type: timestamp}, end_time: {type: timestamp}}
  network.NetworkInfo:
    properties: {network_name: *text, network_id: *text, addresses: *texts}
  network.PortInfo:
    properties: {port_name: *text, port_id: *text, network_id: *text, mac_address: *text, addresses: *texts}
  network.PortDef: {derived_from: integer, constraints: [in_range: [1, 65535]]}
  network.PortSpec:
    properties:
      protocol: {type: string, default: tcp, constraints: [valid_values: [udp, tcp, igmp]]}
      target: *port
      source: *port
      target_range: {type: range, required: false}
      source_range: {type: range, required: false}
artifact_types:
  Root: {}
  File: {derived_from: Root}
  Deployment: {derived_from: Root}
  Deployment.Image: {derived_from: Deployment}
  Deployment.Image.VM: {derived_from: Deployment.Image}
  Implementation: {derived_from: Root}
  Implementation.Bash: {derived_from: Implementation}
  Implementation.Python: {derived_from: Implementation}
  template: {derived_from: Root}
capability_types:
  Root: {}
  Node: {derived_from: Root}
  Container:
    derived_from: Root
    properties:
      name: *text
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1]}
      cpu_frequency: {type: scalar-unit.frequency, required: false}
      disk_size: *size
      mem_size: *size
  Compute: {derived_from: Container}
  Network: {derived_from: Root, properties: {name: *text}}
  Storage: {derived_from: Root, properties: {name: *text}}
  Endpoint:
    derived_from: Root
    properties:
      protocol: {type: string, default: tcp}
      port: *port
      secure: {type: boolean, default: false}
      url_path: *text
      port_name: *text
      network_name: {type: string, default: PRIVATE}
      initiator: {type: string, default: source, constraints: [valid_values: [source, target, peer]]}
      ports: {type: map, entry_schema: PortSpec, required: false}
    attributes: {ip_address: *text}
  Endpoint.Public:
    derived_from: Endpoint
    properties: {network_name: {default: PUBLIC}, floating: {type: boolean, default: false}, dns_name: *text}
  Endpoint.Admin: {derived_from: Endpoint, properties: {secure: {default: true}}}
  Endpoint.Database: {derived_from: Endpoint}
  Attachment: {derived_from: Root}
  OperatingSystem:
    derived_from: Root
    properties: {architecture: *text, type: *text, distribution: *text, version: *version}
  Scalable:
    derived_from: Root
    properties: {min_instances: {type: integer, default: 1}, max_instances: {type: integer, default: 1}, default_instances: *whole}
  network.Bindable: {derived_from: Node}
  network.Linkable: {derived_from: Node}
interface_types:
  Root: {}
  node.lifecycle.Standard: {derived_from: Root}
  relationship.Configure: {derived_from: Root}
relationship_types:
  Root:
    attributes: {tosca_id: *text, tosca_name: *text, state: *text}
    interfaces: {Configure: {type: Configure}}
  DependsOn: {derived_from: Root}
  HostedOn: {derived_from: Root}
  ConnectsTo: {derived_from: Root, properties: {credential: *credential}}
  AttachesTo: {derived_from: Root, properties: {location: *text, device: *text}}
  RoutesTo: {derived_from: ConnectsTo}
  network.LinksTo: {derived_from: DependsOn}
  network.BindsTo: {derived_from: DependsOn}
node_types:
  Root:
    attributes: {tosca_id: *text, tosca_name: *text, state: *text}
    capabilities: {feature: Node}
    requirements: [dependency: {capability: Node, relationship: DependsOn, occurrences: *any}]
    interfaces: {Standard: {type: Standard}}
  Abstract.Compute: {derived_from: Root, capabilities: {host: Compute}}
  Compute:
    derived_from: Abstract.Compute
    attributes: {private_address: *text, public_address: *text, networks: *map, ports: *map}
    capabilities: {os: OperatingSystem, endpoint: Endpoint.Admin, scalable: Scalable, binding: Bindable}
    requirements: [local_storage: {capability: Attachment, node: BlockStorage, relationship: AttachesTo, occurrences: *any}]
  SoftwareComponent:
    derived_from: Root
    properties: {component_version: *version, admin_credential: *credential}
    requirements: [host: {capability: Container, node: Compute, relationship: HostedOn}]
  WebServer:
    derived_from: SoftwareComponent
    capabilities:
      data_endpoint: Endpoint
      admin_endpoint: Endpoint.Admin
      host: {type: Compute, valid_source_types: [WebApplication]}
  WebApplication:
    derived_from: Root
    properties: {context_root: *text}
    capabilities: {app_endpoint: Endpoint}
    requirements: [host: {capability: Container, node: WebServer, relationship: HostedOn}]
  DBMS:
    derived_from: SoftwareComponent
    properties: {root_password: *text, port: *whole}
    capabilities: {host: {type: Compute, valid_source_types: [Database]}}
  Database:
    derived_from: Root
    properties: {name: *text, port: *whole, user: *text, password: *text}
    capabilities: {database_endpoint: Endpoint.Database}
    requirements: [host: {capability: Container, node: DBMS, relationship: HostedOn}]
  Abstract.Storage: {derived_from: Root, properties: {name: *text, size: *size}}
  Storage.ObjectStorage:
    derived_from: Abstract.Storage
    properties: {maxsize: *size}
    capabilities: {storage_endpoint: Endpoint}
  Storage.BlockStorage:
    derived_from: Abstract.Storage
    properties: {volume_id: *text, snapshot_id: *text}
    capabilities: {attachment: Attachment}
  Container.Runtime: {derived_from: SoftwareComponent, capabilities: {host: Compute, scalable: Scalable}}
  Container.Application:
    derived_from: Root
    requirements:
      - host: {capability: Container, node: Container.Runtime, relationship: HostedOn}
      - storage: {capability: Storage, occurrences: *any}
      - network: {capability: Endpoint, occurrences: *any}
  LoadBalancer:
    derived_from: Root
    properties: {algorithm: *text}
    attributes: {private_address: *text, public_address: *text}
    capabilities: {client: Endpoint.Public}
    requirements: [application: {capability: Endpoint, relationship: RoutesTo, occurrences: *any}]
  network.Network:
    derived_from: Root
    properties:
      ip_version: {type: integer, default: 4, constraints: [valid_values: [4, 6]]}
      cidr: *text
      start_ip: *text
      end_ip: *text
      gateway_ip: *text
      network_name: *text
      network_id: *text
      segmentation_id: *text
      network_type: *text
      physical_network: *text
      dhcp_enabled: *flag
    capabilities: {link: Linkable}
  network.Port:
    derived_from: Root
    properties:
      ip_address: *text
      order: {type: integer, default: 0, constraints: [greater_or_equal: 0]}
      is_default: {type: boolean, default: false}
      ip_range_start: *text
      ip_range_end: *text
    requirements:
      - link: {capability: Linkable, relationship: LinksTo}
      - binding: {capability: Bindable, relationship: BindsTo}
group_types:
  Root: {}
policy_types:
  Root: {}
  Placement:
    derived_from: Root
    properties: {policy: *text, affinity: *flag, strict: *flag, availability_zone: *text}
  Placement.Colocate: {derived_from: Placement, properties: {policy: {default: affinity}}}
  Placement.AntiColocate: {derived_from: Placement, properties: {policy: {default: anti-affinity}}}
  Scaling:
    derived_from: Root
    properties: {min_instances: *whole, max_instances: *whole, default_instances: *whole, increment: *whole, cooldown: *whole}
  Monitoring: {derived_from: Root}
  Update: {derived_from: Root}
  Performance: {derived_from: Root}
`;

export const NORMATIVE = sourceOf('(the Simple Profile)', parseData(TYPES, 'normative types'));
