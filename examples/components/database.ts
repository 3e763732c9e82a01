import { component, fn, OS, puppet, script } from 'convect/dsl';
import { machine, type Platform } from './machine.js';
import { firewall } from './network.js';

const PORT = 3306;

/** MariaDB on a server, with one database and a user of the same name. */
export const database = component(({ platform, name }: { platform: Platform; name: string }) => {
  const { signal_transport } = platform;
  const { server, address } = machine('server', platform, firewall(platform.network, PORT));
  const password = OS.Heat.RandomString('password').attr.value;

  const manifest = fn.getFile(new URL('./database.pp', import.meta.url));
  const install = puppet('install', { server, manifest, signal_transport });
  const schema = script('schema', {
    server,
    after: install,
    inputs: { db_name: name, db_password: password },
    outputs: ['version'],
    signal_transport,
    run: `#!/bin/sh -e
mariadb <<SQL
CREATE DATABASE IF NOT EXISTS $db_name;
GRANT ALL ON $db_name.* TO '$db_name'@'%' IDENTIFIED BY '$db_password';
SQL
mariadb -Ne 'SELECT VERSION()' > "$heat_outputs_path.version"
`,
  });

  return { address, url: `mysql://${name}:${password}@${address}:${PORT}/${name}`, version: schema.attr.version };
});
