heat_template_version: 2021-04-16
description: AWS::CloudWatch::Alarm. An Aodh alarm on a Gnocchi metric of the servers that its dimensions pick.

parameters:
  MetricName:
    type: string
    description: The metric's name in Gnocchi, such as cpu or memory.usage.
  Statistic:
    type: string
    description: What to take of a period's measures.
    constraints: [{allowed_values: [SampleCount, Average, Sum, Minimum, Maximum]}]
  ComparisonOperator:
    type: string
    description: How that is compared with the threshold.
    constraints:
      - allowed_values: [GreaterThanOrEqualToThreshold, GreaterThanThreshold, LessThanThreshold, LessThanOrEqualToThreshold]
  Threshold: {type: number, description: The value to compare with.}
  Period: {type: number, description: The length of a period in seconds. The metric must be kept at this granularity.}
  EvaluationPeriods: {type: number, description: How many periods in a row must cross the threshold.}
  Dimensions:
    type: json
    description: A list of Name and Value. A name is AutoScalingGroupName, InstanceId or a field of Gnocchi's instances.
    default: []
  AlarmDescription: {type: string, description: What it is for., default: An alarm}
  AlarmActions: {type: comma_delimited_list, description: URLs to call while it is raised., default: []}
  OKActions: {type: comma_delimited_list, description: URLs to call while all is well., default: []}
  InsufficientDataActions: {type: comma_delimited_list, description: URLs to call while it lacks measures., default: []}
  Namespace: {type: string, description: Has no effect., default: system/linux}
  Units: {type: string, description: Has no effect., default: None}

resources:
  alarm:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      description: {get_param: AlarmDescription}
      metric: {get_param: MetricName}
      resource_type: instance
      threshold: {get_param: Threshold}
      granularity: {get_param: Period}
      evaluation_periods: {get_param: EvaluationPeriods}
      alarm_actions: {get_param: AlarmActions}
      ok_actions: {get_param: OKActions}
      insufficient_data_actions: {get_param: InsufficientDataActions}
      aggregation_method:
        yaql:
          data: {get_param: Statistic}
          expression: '{SampleCount => count, Average => mean, Sum => sum, Minimum => min, Maximum => max}[$.data]'
      comparison_operator:
        yaql:
          data: {get_param: ComparisonOperator}
          expression: >-
            {GreaterThanOrEqualToThreshold => ge, GreaterThanThreshold => gt,
             LessThanOrEqualToThreshold => le, LessThanThreshold => lt}[$.data]
      # Putting a map into text writes it as JSON.
      query:
        str_replace:
          template: QUERY
          params:
            QUERY:
              yaql:
                data: {get_param: Dimensions}
                expression: >-
                  {'and' => [{'=' => {ended_at => null}}] + $.data.select(
                    {'=' => dict([[{AutoScalingGroupName => server_group, InstanceId => id}.get($.Name, $.Name), $.Value]])}
                  ).toList()}

outputs:
  OS::stack_id:
    value: {get_resource: alarm}
