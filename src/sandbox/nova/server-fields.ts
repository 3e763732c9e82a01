// What a request to make or change a server may hold.

import {
  anything,
  choice,
  Field,
  type Fields,
  flag,
  integer,
  list,
  map,
  matching,
  readOnly,
  shape,
  text,
} from '../core/fields.js';
import { addressField } from '../neutron/ip.js';

export const tagField = matching((tag) => /^[^,/]{1,60}$/.test(tag), 'a tag of 1 to 60 characters without , or /');

const base64 = (max: number): Field =>
  new Field((value) =>
    matching((data) => /^[A-Za-z0-9+/\s]*={0,2}\s*$/.test(data), 'base64').read(text(max).read(value)),
  );

const nics = list(shape({ uuid: text(), port: text().nullable(), fixed_ip: addressField, tag: tagField }));

const blockDevice = shape({
  source_type: choice('volume', 'image', 'snapshot', 'blank'),
  destination_type: choice('volume', 'local'),
  uuid: text(),
  volume_id: text(),
  snapshot_id: text(),
  image_id: text(),
  volume_size: integer(),
  volume_type: text().nullable(),
  boot_index: integer(-(2 ** 31)).nullable(),
  delete_on_termination: flag(),
  device_name: text(),
  device_type: text(),
  disk_bus: text(),
  guest_format: text(),
  virtual_name: text(),
  no_device: anything(),
  tag: tagField,
});

const atBoot = (field: Field): Field => field.fixed().hidden();

export const serverFields = {
  name: text(255, 1).required(),
  description: text().default(null).since(19),
  accessIPv4: addressField.default(''),
  accessIPv6: addressField.default(''),
  'OS-DCF:diskConfig': choice('AUTO', 'MANUAL').default('MANUAL'),
  hostname: text(63, 1).since(90).hidden(),
  metadata: map(text()).default({}).fixed(),
  key_name: text(255, 1).default(null).fixed(),
  tags: list(tagField, 50).default([]).fixed().since(26),
  config_drive: flag().fixed(),
  trusted_image_certificates: list(text()).default(null).fixed().since(63),
  security_groups: list(shape({ name: text(255, 1) })).fixed(),
  flavorRef: atBoot(anything().required()),
  imageRef: atBoot(text().default('')),
  networks: atBoot(new Field((value) => (value === 'auto' || value === 'none' ? value : nics.read(value)))),
  block_device_mapping: atBoot(list(blockDevice)),
  block_device_mapping_v2: atBoot(list(blockDevice)),
  user_data: atBoot(base64(65_535)),
  personality: atBoot(list(shape({ path: text(), contents: base64(13_656) })).until(56)),
  availability_zone: atBoot(text(255, 1)),
  adminPass: atBoot(text()),
  return_reservation_id: atBoot(flag()),
  min_count: atBoot(integer(1, 1)),
  max_count: atBoot(integer(1, 1)),
  host: atBoot(text().admin().since(74)),
  hypervisor_hostname: atBoot(text().admin().since(74)),
  project_id: readOnly().hidden(),
  locked: readOnly(false).since(9),
  locked_reason: readOnly(null).since(73),
  'OS-SRV-USG:launched_at': readOnly(null),
  'OS-SRV-USG:terminated_at': readOnly(null),
} satisfies Fields;
