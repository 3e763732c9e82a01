import {
  defineMembers,
  defineResource,
  isMap,
  type Props,
  prop,
  type ResourceType,
  selectPath,
  toPlain,
  UNKNOWN,
  unwrap,
  type Value,
} from '../../plugin/index.js';
import { type Batching, batching, byMember, inBatches } from '../heat/group.js';
import { commonProperties, structuredProperties } from './deployment-properties.js';

const OF_MEMBERS: Record<string, string> = {
  deploy_stdouts: 'deploy_stdout',
  deploy_stderrs: 'deploy_stderr',
  deploy_status_codes: 'deploy_status_code',
};

function groupOf(memberType: string, more: Props = {}): ResourceType {
  return defineResource<Props>({
    type: `${memberType}Group`,
    description: `An ${memberType} on each of several servers. Each of the config's outputs is an attribute, by server.`,
    local: true,
    properties: {
      servers: prop.map("From names of your choice to the servers' ids.").required().updatable(),
      ...commonProperties,
      ...more,
    },
    updatePolicy: {
      rolling_update: prop.object('Updates the servers in batches.', batching),
      batch_create: prop.object('Makes the first deployments in batches.', batching),
    },
    attributes: {
      deploy_stdouts: { kind: 'map', description: 'By name, what each hook printed.', ofMembers: true },
      deploy_stderrs: { kind: 'map', description: 'By name, what each printed as errors.', ofMembers: true },
      deploy_status_codes: { kind: 'map', description: 'By name, each exit status.', ofMembers: true },
    },
    composite: {
      goal(state) {
        const { values } = state;
        const servers = unwrap(values.get('servers') ?? null);
        if (!isMap(servers)) return UNKNOWN;
        const common = [...values].filter(([name]) => name !== 'servers');
        const members = defineMembers(state, servers, ([name, server]) => [
          name,
          { type: memberType, properties: new Map<string, Value>([...common, ['server', server]]) },
        ]);
        return { members, definedBy: 'servers' };
      },
      async rollout(context, goal) {
        const policy = toPlain(context.updatePolicy) as Record<string, Batching | undefined>;
        const batches = context.isCreating ? policy.batch_create : policy.rolling_update;
        if (!batches) return;
        const made = new Set(
          context.nested.members().flatMap(({ name, physicalId, failed }) => (physicalId && !failed ? name : [])),
        );
        const outdated = new Set(await context.outdated());
        await inBatches(
          context,
          goal,
          [...goal.members.keys()].filter((name) => !made.has(name) || outdated.has(name)),
          batches,
        );
      },
      attribute({ nested }, name, path) {
        const own = Object.hasOwn(OF_MEMBERS, name) ? (OF_MEMBERS[name] as string) : name;
        return (
          selectPath(
            byMember(nested, (member) => nested.attribute(member, own, [])),
            path,
          ) ?? null
        );
      },
    },
  });
}

export const softwareDeploymentGroup = groupOf('OS::Heat::SoftwareDeployment');
export const structuredDeploymentGroup = groupOf('OS::Heat::StructuredDeployment', structuredProperties);
