heat_template_version: 2021-04-16

description: >
  An OS::Nova::Server that is a Puppet server, and is complete once Puppet answers. The resource's metadata specialises
  it, under "puppet": "settings" for puppet.conf, "autosign" patterns, Forge "modules", and the site's "manifest".
  The image needs cloud-init, Python 3, curl and the package puppetserver in its repositories.

parameters:
  name: {type: string, tags: &passed [convect:as-given, convect:optional]}
  image: {type: string, tags: *passed}
  flavor: {type: string, tags: [convect:as-given]}
  key_name: {type: string, tags: *passed}
  availability_zone: {type: string, tags: *passed}
  networks: {type: json, tags: *passed}
  security_groups: {type: json, tags: *passed}
  block_device_mapping_v2: {type: json, tags: *passed}
  scheduler_hints: {type: json, tags: *passed}
  metadata: {type: json, tags: *passed}
  tags: {type: json, tags: *passed}
  config_drive: {type: boolean, tags: *passed}
  user_data:
    type: string
    default: ''
    description: A script that runs after Puppet is set up.
  timeout:
    type: number
    default: 1800
    description: Seconds that the set-up may take.

resources:
  handle:
    type: OS::Heat::WaitConditionHandle

  setup:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        package_update: true
        packages: [puppetserver]
        write_files:
          - path: /etc/convect/puppet-server.json
            permissions: '0600'
            content:
              str_replace:
                template: METADATA
                params:
                  METADATA: {map_merge: [{puppet: {}}, {resource_facade: metadata}]}
          - path: /etc/convect/user-data
            permissions: '0700'
            content: {get_param: user_data}
          - path: /usr/local/sbin/set-up-puppet-server
            permissions: '0700'
            content: |
              #!/usr/bin/env python3
              import json, os, pathlib, subprocess, sys

              # A traceback would crowd the cause out of the stack's failure.
              sys.excepthook = lambda kind, error, trace: print(error, file=sys.stderr)
              os.environ['PATH'] += ':/opt/puppetlabs/bin'
              wanted = json.loads(pathlib.Path('/etc/convect/puppet-server.json').read_text())['puppet']

              def puppet(*words):
                  return subprocess.check_output(['puppet', *words], universal_newlines=True).strip()

              def write(path, text):
                  path.parent.mkdir(parents=True, exist_ok=True)
                  path.write_text(text)

              for name, value in wanted.get('settings', {}).items():
                  puppet('config', 'set', '--section', 'server', name, value if isinstance(value, str) else json.dumps(value))
              folder = lambda setting: pathlib.Path(puppet('config', 'print', setting))
              write(folder('confdir') / 'autosign.conf', ''.join(line + '\n' for line in wanted.get('autosign', [])))
              write(folder('environmentpath') / 'production/manifests/site.pp', wanted.get('manifest', ''))
              for module in wanted.get('modules', []):
                  puppet('module', 'install', module)
              for action in 'enable', 'restart':
                  subprocess.check_call(['systemctl', action, 'puppetserver'])
              subprocess.check_call('/etc/convect/user-data', shell=True)
        runcmd:
          - str_replace:
              template: |
                if /usr/local/sbin/set-up-puppet-server; then
                  NOTIFY --retry 10
                else
                  sleep 1  # The output reaches the log through a pipe.
                  tail -c 900 /var/log/cloud-init-output.log | tail -n +2 | python3 -c '
                import json, sys
                output = sys.stdin.buffer.read().decode(errors="replace").strip()
                print(json.dumps({"status": "FAILURE", "reason": "Its output ends: " + output}))
                ' | NOTIFY --retry 10 --data-binary @-
                fi
              params:
                NOTIFY: {get_attr: [handle, curl_cli]}

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key_name}
      availability_zone: {get_param: availability_zone}
      networks: {get_param: networks}
      security_groups: {get_param: security_groups}
      block_device_mapping_v2: {get_param: block_device_mapping_v2}
      scheduler_hints: {get_param: scheduler_hints}
      metadata: {get_param: metadata}
      tags: {get_param: tags}
      config_drive: {get_param: config_drive}
      user_data_format: SOFTWARE_CONFIG
      user_data: {get_resource: setup}
      # A new server would be a new certificate authority, which no agent trusts.
      user_data_update_policy: IGNORE

  ready:
    type: OS::Heat::WaitCondition
    depends_on: server
    properties:
      handle: {get_resource: handle}
      timeout: {get_param: timeout}

outputs:
  OS::stack_id: {value: {get_resource: server}}
  name: {value: {get_attr: [server, name]}}
  first_address: {value: {get_attr: [server, first_address]}}
  addresses: {value: {get_attr: [server, addresses]}}
  networks: {value: {get_attr: [server, networks]}}
  show: {value: {get_attr: [server, show]}}
