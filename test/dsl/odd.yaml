heat_template_version: wallaby
parameter_groups:
  - {label: All, parameters: [class, '1st']}
parameters:
  class: {type: string, default: 5, hidden: 'true'}
  1st: {type: number, default: 1.0, constraints: [{range: {min: 0.0, max: 99999999999999999999}}]}
  fn: {type: json, default: {get_param: not a call, '2': b, '1': a}}
  list: {type: comma_delimited_list, default: 'a,b'}
  both: {type: boolean, default: true}
conditions:
  late: {and: [early, {not: {equals: [{get_param: class}, 1.0]}}]}
  early: {get_param: both}
resources:
  both:
    type: OS::Heat::Value
    depends_on: [self]
    condition: late
    properties:
      value:
        - [1.0, -0.0, 1.5e+300, .inf, 12345678901234567890, null, '[object Object]', "\r\0\u2028\ufdd0"]
        - {'10': a, '2': b, __proto__: c}
        - {__proto__: 1}
        - "`${a}` \\ '\nline\r\n"
        - {if: [early, {get_attr: [self, show, 0]}]}
        - {get_attr: [self]}
        - {get_param: [fn, {get_param: class}]}
        - {get_param: 'OS::stack_name'}
        - str_replace:
            template: $a $ab $${x} $a
            params: {$a: {get_param: class}, $ab: {get_resource: self}, x: {get_param: [list, 0]}}
        - str_replace:
            template: unused
            params: {$a: {get_resource: self}}
  self:
    type: OS::Neutron::SecurityGroup
    deletion_policy: retain
    metadata: {name: {get_attr: [self, show]}}
    properties:
      name: {get_param: 1st}
      rules:
        - {port_range_min: '22', direction: {if: [late, ingress, 5]}}
        - {no_such_key: 1}
  computed:
    type: My::Type
    properties: {map_merge: [{get_param: fn}, {a: {get_file: odd.yaml}}]}
outputs:
  nothing: {value: null, condition: {not: early}}
