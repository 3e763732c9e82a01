// Public clouds that `profile:` may name. A clouds-public.yaml wins over these.

const DEFAULT_DOMAINS = { user_domain_name: 'Default', project_domain_name: 'Default' };

/** `region` is the one that the `openstack` command uses where none is named. */
const vendor = (auth_url: string, region: string, auth: object = {}): object => ({
  auth: { auth_url, ...auth },
  regions: [region],
});

export const VENDORS: ReadonlyMap<string, object> = new Map(
  Object.entries({
    auro: vendor('https://api.van2.auro.io:5000/v3', 'RegionOne', DEFAULT_DOMAINS),
    betacloud: vendor('https://api-1.betacloud.de:5000', 'betacloud-1'),
    catalyst: vendor('https://api.cloud.catalyst.net.nz:5000', 'nz-por-1'),
    citycloud: vendor('https://{region_name}.citycloud.com:5000/v3', 'Buf1'),
    dreamcompute: vendor('https://iad2.dream.io:5000', 'RegionOne'),
    elastx: vendor('https://ops.elastx.cloud:5000/v3', 'se-sto'),
    entercloudsuite: vendor('https://api.entercloudsuite.com', 'it-mil1'),
    fuga: vendor('https://identity.api.fuga.io:5000', 'cystack', DEFAULT_DOMAINS),
    internap: vendor('https://identity.api.cloud.iweb.com', 'ams01'),
    limestonenetworks: vendor('https://auth.cloud.lstn.net:5000/v3', 'us-dfw-1'),
    otc: vendor('https://iam.{region_name}.otc.t-systems.com/v3', 'eu-de'),
    ovh: vendor('https://auth.cloud.ovh.net', 'BHS', DEFAULT_DOMAINS),
    'ovh-us': vendor('https://auth.cloud.ovh.us', 'US-EAST-VA-1', DEFAULT_DOMAINS),
    switchengines: vendor('https://keystone.cloud.switch.ch:5000/v3', 'LS'),
    ultimum: vendor('https://console.ultimum-cloud.com:5000', 'RegionOne'),
    vexxhost: vendor('https://auth.vexxhost.net/v3', 'ca-ymq-1'),
    zetta: vendor('https://identity.api.zetta.io/v3', 'no-osl1'),
  }),
);
