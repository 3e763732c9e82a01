import { prop } from '../../plugin/index.js';
import { restResource } from '../shared/rest-resource.js';
import { description, name, securityServices } from './api.js';

export const securityService = restResource({
  type: 'OS::Manila::SecurityService',
  description: "A directory that authenticates a share's clients.",
  api: securityServices,
  listed: { kind: 'security_service' },
  foundByName: true,
  properties: {
    name,
    type: prop.string('The kind of directory.').required().oneOf('ldap', 'kerberos', 'active_directory'),
    dns_ip: prop.string('The DNS server for finding it.').updatable(),
    server: prop.string('Its address or host name.').updatable(),
    domain: prop.string('Its domain.').updatable(),
    user: prop.string('The user to log in as.').updatable(),
    password: prop.string("That user's password.").secret().updatable(),
    description,
  },
});
