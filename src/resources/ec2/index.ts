import type { Plugin } from '../../plugin/index.js';
import { counterparts } from './counterparts.js';
import { elasticIp, elasticIpAssociation } from './elastic-ip.js';
import { instance } from './instance.js';
import { securityGroup } from './security-group.js';
import { volume, volumeAttachment } from './volume.js';
import { gatewayAttachment, networkInterface, routeTable, routeTableAssociation, subnet } from './vpc-parts.js';

export const ec2: Plugin = {
  types: [
    elasticIp,
    elasticIpAssociation,
    gatewayAttachment,
    instance,
    networkInterface,
    routeTable,
    routeTableAssociation,
    securityGroup,
    subnet,
    volume,
    volumeAttachment,
  ],
  counterparts,
};
