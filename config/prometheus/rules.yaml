# The first three alerts count requests by operator, so each fires once however many
# share that. None keeps the reason, so a change of cause does not restart its `for`.
# The part after `or` keeps an alert firing until a restarted manager has warmed up.
# keep_firing_for would be shorter, but the Prometheus of OpenShift 4.12 does not have it.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: opreq-status
  labels:
    app.kubernetes.io/name: opreq-status
    # kube-prometheus-stack selects only what has the name of its own Helm release here.
    release: kube-prometheus-stack
spec:
  groups:
    - name: opreq-status
      rules:
        # A request is Stalled exactly when one of its rows is Error.
        - alert: OperandRequestStalled
          expr: |-
            count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="Error"}))
            or (
              count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
                last_over_time(opreq_service_status{status="Error"}[30m]) unless on (namespace) opreq_warmed_up == 1))
              and on (operator_namespace, operand) ALERTS{alertname="OperandRequestStalled", alertstate="firing"})
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: '{{ $labels.operand }} has stalled {{ $value }} OperandRequest(s).'
            description: Run `kubectl opreq status -A --problems` for the cause and the object to fix.
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operandrequeststalled
        # People pin versions on purpose, so an upgrade that awaits approval is no alert.
        - alert: OperatorUpgradeBlocked
          expr: |-
            count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="UpgradeBlocked", reason!="ApprovalRequired"}))
            or (
              count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
                last_over_time(opreq_service_status{status="UpgradeBlocked", reason!="ApprovalRequired"}[30m]) unless on (namespace) opreq_warmed_up == 1))
              and on (operator_namespace, operand) ALERTS{alertname="OperatorUpgradeBlocked", alertstate="firing"})
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: '{{ $labels.operand }} runs, but cannot be upgraded.'
            description: Run `kubectl opreq status -A --problems` for the cause and the object to fix.
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorupgradeblocked
        - alert: OperatorAwaitsApproval
          expr: |-
            count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (opreq_service_status{status="Pending"}))
            or (
              count by (operator_namespace, operand) (max by (operator_namespace, operand, request_namespace, request) (
                last_over_time(opreq_service_status{status="Pending"}[30m]) unless on (namespace) opreq_warmed_up == 1))
              and on (operator_namespace, operand) ALERTS{alertname="OperatorAwaitsApproval", alertstate="firing"})
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: 'The first install of {{ $labels.operand }} has waited an hour for approval.'
            description: Run `kubectl opreq status -A --problems` for the plan to approve.
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorawaitsapproval
        - alert: ODLMDown
          expr: |-
            min by (odlm_namespace) (opreq_odlm_up) == 0
            or (
              min by (odlm_namespace) (min_over_time(opreq_odlm_up[30m]) unless on (namespace) opreq_warmed_up == 1) == 0
              and on (odlm_namespace) ALERTS{alertname="ODLMDown", alertstate="firing"})
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: 'ODLM in namespace {{ $labels.odlm_namespace }} does not run, so no change of a request is acted on.'
            description: Run `kubectl opreq status -A` for the cause.
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#odlmdown
        - alert: OpreqStatusCannotWatch
          expr: |-
            min by (resource) (opreq_watch_up) == 0
            or (
              min by (resource) (min_over_time(opreq_watch_up[30m]) unless on (namespace) opreq_warmed_up == 1) == 0
              and on (resource) ALERTS{alertname="OpreqStatusCannotWatch", alertstate="firing"})
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: 'opreq-status cannot watch {{ $labels.resource }}, so it can miss a fault.'
            description: The log of Deployment opreq-status has the error, after "Cannot watch".
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatuscannotwatch
        - alert: OpreqStatusDown
          expr: absent(up{job="opreq-status-metrics"} == 1)
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: No opreq-status manager answers, so its conditions are stale and its other alerts cannot fire.
            description: Look at Deployment opreq-status and its log.
            runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatusdown
