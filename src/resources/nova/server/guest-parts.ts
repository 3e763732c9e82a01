// What cloud-init runs in a guest, around the user's own data. The names and paths are those that guest tools expect.

export const CLOUD_CONFIG = `#cloud-config
output:
  all: '| tee -a /var/log/cloud-init-output.log'
`;

export const BOOT_HOOK = `#!/bin/sh
# Templates look for the cfn tools in /opt/aws/bin.
if command -v cfn-create-aws-symlinks >/dev/null; then cfn-create-aws-symlinks; fi
exit 0
`;

export const PART_HANDLER = `#part-handler
# Saves each text/x-cfninitdata part as a file.
import io
import os

FOLDERS = (('/var/lib/heat-cfntools', 0o700), ('/var/lib/cloud/data', 0o755))


def list_types():
    return ['text/x-cfninitdata']


def handle_part(data, ctype, filename, payload):
    if ctype not in list_types():
        return
    content = payload if isinstance(payload, bytes) else payload.encode('utf-8')
    for folder, mode in FOLDERS:
        if not os.path.isdir(folder):
            os.makedirs(folder, mode)
        path = os.path.join(folder, os.path.basename(filename))
        with io.open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 'wb') as target:
            target.write(content)
`;

/** In shell whatever its name says, so that it does not depend on what the guest calls its Python. */
export const RUN_USER_DATA = `#!/bin/sh
# Runs the user's script, and logs what it prints.
folder=/var/lib/heat-cfntools
log=/var/log/heat-provision.log
(umask 077; : >>"$log")
chmod 700 "$folder/cfn-userdata"
echo "Provision began: $(date)" >>"$log"
status=0
if [ "$(head -c 2 "$folder/cfn-userdata")" = '#!' ]; then
  "$folder/cfn-userdata" >>"$log" 2>&1 || status=$?
else
  echo 'The user data is not a script, so it was not run.' >>"$log"
fi
echo "Provision done: $(date), exit status $status" >>"$log"
cat "$log"
[ "$status" -eq 0 ] && touch "$folder/provision-finished"
exit "$status"
`;
