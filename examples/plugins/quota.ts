import { extendResource, isUnknown } from 'convect/plugin';

const MAX_VCPUS = 2;

export default extendResource<{ flavor: string }>('OS::Nova::Server', {
  async check({ properties: { flavor }, cloud, report }) {
    if (isUnknown(flavor)) return; // The check runs again when the apply knows it.
    const { vcpus } = await cloud.compute.flavor(flavor);
    if (vcpus > MAX_VCPUS) report.error('flavor', `${vcpus} vCPUs is over the quota of ${MAX_VCPUS} for one server.`);
  },
});
