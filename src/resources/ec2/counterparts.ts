// The AWS types that ship as templates, and that Heat has as single resources.
import type { Counterpart } from '../../plugin/index.js';
import { mainRouter } from './vpc-routers.js';

export const counterparts: readonly Counterpart[] = [
  { type: 'AWS::S3::Bucket', principal: 'container' },
  { type: 'AWS::EC2::InternetGateway' },
  {
    type: 'AWS::EC2::VPC',
    principal: 'network',
    async rest(cloud, id) {
      const router = await mainRouter(cloud, id);
      if (!router) throw new Error(`${id} is not a network with a router of the same name.`);
      // The template names both after its stack.
      return { stackName: String(router.name), ids: { router: String(router.id) } };
    },
  },
];
