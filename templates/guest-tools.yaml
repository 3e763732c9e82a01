heat_template_version: 2018-08-31

description: >
  A config that installs the guest tools on a stock image, through cloud-init. Give it as the user_data of a server
  whose user_data_format is SOFTWARE_CONFIG, or as a part of an OS::Heat::MultipartMime.

parameters:
  url:
    type: string
    description: The folder that holds convect-guest-ARCH.gz, such as https://heat.example.com:8004/guest-tools.
    constraints:
      - allowed_pattern: 'https?://[\w.:/@%~+=\[\]-]+'
        description: An HTTP or HTTPS URL with no query.
  sha256:
    type: string
    description: The checksum that the downloaded file must have. Give it if the URL is not HTTPS.
    default: ''
    constraints:
      - allowed_pattern: '([0-9a-f]{64})?'
        description: 64 hexadecimal digits.

resources:
  config:
    type: OS::Heat::SoftwareConfig
    properties:
      group: ungrouped
      config:
        str_replace:
          params:
            '@URL@': {get_param: url}
            '@SHA256@': {get_param: sha256}
          template: |
            #!/bin/sh
            [ -x /usr/bin/convect-guest ] || (
              set -e
              url='@URL@'
              sha256='@SHA256@'
              # Programs may not run from /tmp or /var/tmp.
              folder=$(mktemp -d /var/lib/convect-guest.XXXXXX)
              trap 'rm -rf "$folder"' EXIT
              cd "$folder"
              for wait in 1 2 4 8 16 32 60 none; do
                curl -fsSL --globoff --connect-timeout 20 -o convect-guest.gz "${url%/}/convect-guest-$(uname -m).gz" && break
                [ "$wait" != none ] || exit 1
                sleep "$wait"
              done
              [ -z "$sha256" ] || echo "$sha256  convect-guest.gz" | sha256sum -c
              gunzip convect-guest.gz
              chmod +x convect-guest
              ./convect-guest install
            )

outputs:
  OS::stack_id:
    description: The config's id, so that get_resource on this template gives the config.
    value: {get_resource: config}
  script:
    description: The same as text, to put at the start of a script of your own.
    value: {get_attr: [config, config]}
