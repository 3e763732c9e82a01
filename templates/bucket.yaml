heat_template_version: 2021-04-16
description: AWS::S3::Bucket. A Swift container, whose name Ref gives.

parameters:
  AccessControl:
    type: string
    description: Who may use it, besides the project's operators.
    default: Private
    constraints:
      - allowed_values: [Private, PublicRead, PublicReadWrite, AuthenticatedRead, BucketOwnerRead, BucketOwnerFullControl]
  WebsiteConfiguration:
    type: json
    description: The IndexDocument and ErrorDocument with which it is served as a web site.
    default: {}
  Tags:
    type: json
    description: A list of Key and Value. Each becomes the container's metadata S3-Tag-KEY.
    default: []

conditions:
  anyone_reads: {contains: [{get_param: AccessControl}, [PublicRead, PublicReadWrite]]}
  anyone_writes: {equals: [{get_param: AccessControl}, PublicReadWrite]}
  project_reads: {equals: [{get_param: AccessControl}, AuthenticatedRead]}

resources:
  container:
    type: OS::Swift::Container
    properties:
      X-Container-Read:
        if:
          - anyone_reads
          - '.r:*'
          - if: [project_reads, {list_join: [':', [{get_param: OS::project_id}, '*']]}]
      # Swift takes no writes without a token, so this is as open as it gets.
      X-Container-Write: {if: [anyone_writes, '*:*']}
      X-Container-Meta:
        yaql:
          data: {tags: {get_param: Tags}, site: {get_param: WebsiteConfiguration}}
          expression: >-
            dict(($.data.tags.select([concat('S3-Tag-', str($.Key)), $.Value]).toList()
              + [['Web-Index', $.data.site.get('IndexDocument')], ['Web-Error', $.data.site.get('ErrorDocument')]]
            ).where($[1] != null))

outputs:
  OS::stack_id:
    value: {get_resource: container}
  DomainName:
    description: The host of Swift's address.
    value: {get_attr: [container, DomainName]}
  WebsiteURL:
    description: The container's address.
    value: {get_attr: [container, WebsiteURL]}
