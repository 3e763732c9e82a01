import { component, fn, OS, puppet, script } from 'convect/dsl';
import { machine, type Platform } from './machine.js';
import { firewall } from './network.js';

const PORT = 3306;

/** MariaDB on a server, with one database, a user of the same name, and a first page. */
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
    outputs: ['user'],
    signal_transport,
    run: `#!/bin/sh -e
mariadb <<SQL
CREATE DATABASE IF NOT EXISTS $db_name;
GRANT ALL ON $db_name.* TO '$db_name'@'%' IDENTIFIED BY '$db_password';
CREATE TABLE IF NOT EXISTS $db_name.pages AS SELECT CONCAT('Hello from MariaDB ', VERSION()) AS body;
SQL
printf %s "$db_name" > "$heat_outputs_path.user"
`,
  });

  // The user is an output of the deployment, so whatever logs in waits until it can.
  return { address, name, user: schema.attr.user, password };
});
