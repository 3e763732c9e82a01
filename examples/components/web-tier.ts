import { component, script, type Text } from 'convect/dsl';
import { machine, type Platform } from './machine.js';
import { firewall } from './network.js';

export interface WebTier {
  readonly platform: Platform;
  readonly zones: readonly string[];
  readonly serversPerZone: number;
  readonly database: { readonly url: Text; readonly version: Text };
}

const SETUP = `#!/bin/sh -e
apt-get update && apt-get install -y nginx
(umask 077 && echo "$database_url" > /etc/database-url)
echo "$(hostname), with MariaDB $database_version" > /var/www/html/index.html
`;

/** Web servers in each zone. They are named after their zones, so a new zone leaves the others alone. */
export const webTier = component(({ platform, zones, serversPerZone, database }: WebTier) => {
  const rules = firewall(platform.network, 80);
  const inputs = { database_url: database.url, database_version: database.version };
  return zones.flatMap((zone) =>
    Array.from({ length: serversPerZone }, (_, index) => {
      const name = `${zone}-${index + 1}`;
      const { server, address } = machine(name, platform, rules, zone);
      const ready = script(`${name}-setup`, {
        server,
        run: SETUP,
        inputs,
        signal_transport: platform.signal_transport,
      });
      return { name, address, ready };
    }),
  );
});
