# Generated from config/prometheus/rules.yaml by "make generate".
groups:
- name: opreq-status
  rules:
  - alert: OperandRequestStalled
    annotations:
      description: Run `kubectl opreq status -A --problems` for the cause and the
        object to fix.
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operandrequeststalled
      summary: '{{ $labels.operand }} has stalled {{ $value }} OperandRequest(s).'
    expr: |-
      count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="Error"}))
      or (
        count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
          last_over_time(opreq_service_status{status="Error"}[30m]) unless on (namespace) opreq_warmed_up == 1))
        and on (operator_namespace, operand) ALERTS{alertname="OperandRequestStalled", alertstate="firing"})
    for: 2m
    labels:
      severity: critical
  - alert: OperatorUpgradeBlocked
    annotations:
      description: Run `kubectl opreq status -A --problems` for the cause and the
        object to fix.
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorupgradeblocked
      summary: '{{ $labels.operand }} runs, but cannot be upgraded.'
    expr: |-
      count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="UpgradeBlocked", reason!="ApprovalRequired"}))
      or (
        count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
          last_over_time(opreq_service_status{status="UpgradeBlocked", reason!="ApprovalRequired"}[30m]) unless on (namespace) opreq_warmed_up == 1))
        and on (operator_namespace, operand) ALERTS{alertname="OperatorUpgradeBlocked", alertstate="firing"})
    for: 30m
    labels:
      severity: warning
  - alert: OperatorAwaitsApproval
    annotations:
      description: Run `kubectl opreq status -A --problems` for the plan to approve.
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorawaitsapproval
      summary: The first install of {{ $labels.operand }} has waited an hour for approval.
    expr: |-
      count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="Pending"}))
      or (
        count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
          last_over_time(opreq_service_status{status="Pending"}[30m]) unless on (namespace) opreq_warmed_up == 1))
        and on (operator_namespace, operand) ALERTS{alertname="OperatorAwaitsApproval", alertstate="firing"})
    for: 1h
    labels:
      severity: warning
  - alert: ODLMDown
    annotations:
      description: Run `kubectl opreq status -A` for the cause.
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#odlmdown
      summary: ODLM in namespace {{ $labels.odlm_namespace }} does not run, so no
        change of a request is acted on.
    expr: |-
      min by (odlm_namespace) (opreq_odlm_up) == 0
      or (
        min by (odlm_namespace) (min_over_time(opreq_odlm_up[30m]) unless on (namespace) opreq_warmed_up == 1) == 0
        and on (odlm_namespace) ALERTS{alertname="ODLMDown", alertstate="firing"})
    for: 10m
    labels:
      severity: warning
  - alert: OpreqStatusCannotWatch
    annotations:
      description: The log of Deployment opreq-status has the error, after "Cannot
        watch".
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatuscannotwatch
      summary: opreq-status cannot watch {{ $labels.resource }}, so it can miss a
        fault.
    expr: |-
      min by (resource) (opreq_watch_up) == 0
      or (
        min by (resource) (min_over_time(opreq_watch_up[30m]) unless on (namespace) opreq_warmed_up == 1) == 0
        and on (resource) ALERTS{alertname="OpreqStatusCannotWatch", alertstate="firing"})
    for: 5m
    labels:
      severity: warning
  - alert: OpreqStatusDown
    annotations:
      description: Look at Deployment opreq-status and its log.
      runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatusdown
      summary: No opreq-status manager answers, so its conditions are stale and its
        other alerts cannot fire.
    expr: absent(up{job="opreq-status-metrics"} == 1)
    for: 10m
    labels:
      severity: warning
