import type { Plugin } from '../../plugin/index.js';
import { finders } from './api.js';
import { applicationCredential, ec2Credential } from './credentials.js';
import { domain } from './domain.js';
import { endpoint } from './endpoint.js';
import { group } from './group.js';
import { project } from './project.js';
import { region } from './region.js';
import { role } from './role.js';
import { groupRoleAssignment, userRoleAssignment } from './role-assignment.js';
import { service } from './service.js';
import { user } from './user.js';

export const keystone: Plugin = {
  types: [
    domain,
    project,
    user,
    group,
    role,
    userRoleAssignment,
    groupRoleAssignment,
    region,
    service,
    endpoint,
    applicationCredential,
    ec2Credential,
  ],
  finders,
};
