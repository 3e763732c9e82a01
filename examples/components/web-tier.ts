import { component, fn, script, type Text } from 'convect/dsl';
import { machine, type Platform } from './machine.js';
import { firewall } from './network.js';

export interface WebTier {
  readonly platform: Platform;
  readonly zones: readonly string[];
  readonly serversPerZone: number;
  readonly database: Readonly<Record<'address' | 'name' | 'user' | 'password', Text>>;
}

/** Web servers in each zone. They are named after their zones, so a new zone leaves the others alone. */
export const webTier = component(({ platform, zones, serversPerZone, database }: WebTier) => {
  const rules = firewall(platform.network, 80);
  const run = fn.getFile(new URL('./web-server.sh', import.meta.url));
  const inputs = {
    db_host: database.address,
    db_name: database.name,
    db_user: database.user,
    db_password: database.password,
  };
  return zones.flatMap((zone) =>
    Array.from({ length: serversPerZone }, (_, index) => {
      const name = `${zone}-${index + 1}`;
      const { server, address } = machine(name, platform, rules, zone);
      const ready = script(`${name}-setup`, { server, run, inputs, signal_transport: platform.signal_transport });
      return { name, address, ready };
    }),
  );
});
