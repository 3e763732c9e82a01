"""Reads a list of environments as JSON, and prints whom and where the `openstack` command reaches in each."""
import io
import json
import os
import sys

from openstackclient.shell import OpenStackShell


def reached(environment):
    for name in [name for name in os.environ if name.startswith('OS_')]:
        del os.environ[name]
    os.environ.update(environment)
    shell = OpenStackShell()
    shell.stdout = shell.stderr = io.StringIO()
    try:
        if shell.run(['token', 'issue']) != 0:
            return None
        manager = shell.client_manager
        endpoint = manager.auth_ref.service_catalog.endpoint_data_for(
            service_type='orchestration', region_name=manager.region_name or None, interface=manager.interface)
    except Exception:
        return None
    return {'user': manager.auth_ref.user_id, 'project': manager.auth_ref.project_id,
            'region': endpoint.region_name, 'endpoint': endpoint.url}


print(json.dumps([reached(each) for each in json.load(sys.stdin)]))
