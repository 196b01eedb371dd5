rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: one alert for an operator that two requests share, through a change of cause
    interval: 1m
    input_series:
      - {series: opreq_warmed_up, values: 1x70}
      - series: opreq_service_status{request_namespace="a", request="r", operand="db", operator_namespace="ops", status="Error", reason="CrashLooping"}
        values: 1 1 stale
      - series: opreq_service_status{request_namespace="a", request="r", operand="db", operator_namespace="ops", status="Error", reason="OutOfMemory"}
        values: _ _ 1 1 stale
      - series: opreq_service_status{request_namespace="b", request="r", operand="db", operator_namespace="ops", status="Error", reason="OutOfMemory"}
        values: _ _ 1 1 stale
      - series: opreq_service_status{request_namespace="a", request="r", operand="ui", operator_namespace="ops", status="Installing", reason="ImagePullFailed"}
        values: 1x5
    alert_rule_test:
      - {eval_time: 1m, alertname: OperandRequestStalled}
      - eval_time: 2m
        alertname: OperandRequestStalled
        exp_alerts:
          - exp_labels: {severity: critical, operand: db, operator_namespace: ops}
            exp_annotations:
              summary: db has stalled 2 OperandRequest(s).
              description: Run `kubectl opreq status -A --problems` for the cause and the object to fix.
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operandrequeststalled
      - {eval_time: 4m, alertname: OperandRequestStalled}
  - name: a blocked upgrade and a first install alert, and a pinned version does not
    interval: 1m
    input_series:
      - {series: opreq_warmed_up, values: 1x70}
      - series: opreq_service_status{request_namespace="a", request="r", operand="db", operator_namespace="ops", status="UpgradeBlocked", reason="CRDUpgradeRejected"}
        values: 1x70
      - series: opreq_service_status{request_namespace="a", request="r", operand="pinned", operator_namespace="ops", status="UpgradeBlocked", reason="ApprovalRequired"}
        values: 1x70
      - series: opreq_service_status{request_namespace="a", request="r", operand="new", operator_namespace="ops", status="Pending", reason="ApprovalRequired"}
        values: 1x70
    alert_rule_test:
      - {eval_time: 29m, alertname: OperatorUpgradeBlocked}
      - eval_time: 31m
        alertname: OperatorUpgradeBlocked
        exp_alerts:
          - exp_labels: {severity: warning, operand: db, operator_namespace: ops}
            exp_annotations:
              summary: db runs, but cannot be upgraded.
              description: Run `kubectl opreq status -A --problems` for the cause and the object to fix.
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorupgradeblocked
      - {eval_time: 59m, alertname: OperatorAwaitsApproval}
      - eval_time: 61m
        alertname: OperatorAwaitsApproval
        exp_alerts:
          - exp_labels: {severity: warning, operand: new, operator_namespace: ops}
            exp_annotations:
              summary: The first install of new has waited an hour for approval.
              description: Run `kubectl opreq status -A --problems` for the plan to approve.
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#operatorawaitsapproval
  - name: a watch that stays down alerts, and one that returns does not
    interval: 1m
    input_series:
      - {series: opreq_warmed_up, values: 1x70}
      - series: opreq_watch_up{resource="deployments.apps"}
        values: 1 0x9 1x5
      - series: opreq_watch_up{resource="pods"}
        values: 1 0x3 1x10
    alert_rule_test:
      - {eval_time: 5m, alertname: OpreqStatusCannotWatch}
      - eval_time: 6m
        alertname: OpreqStatusCannotWatch
        exp_alerts:
          - exp_labels: {severity: warning, resource: deployments.apps}
            exp_annotations:
              summary: opreq-status cannot watch deployments.apps, so it can miss a fault.
              description: The log of Deployment opreq-status has the error, after "Cannot watch".
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatuscannotwatch
      - {eval_time: 11m, alertname: OpreqStatusCannotWatch}
  - name: an ODLM that stays down alerts, and one that restarts does not
    interval: 1m
    input_series:
      - {series: opreq_warmed_up, values: 1x30}
      - {series: 'opreq_odlm_up{odlm_namespace="ops"}', values: 1 0x14 1x10}
      - {series: 'opreq_odlm_up{odlm_namespace="other"}', values: 1 0x3 1x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: ODLMDown}
      - eval_time: 11m
        alertname: ODLMDown
        exp_alerts:
          - exp_labels: {severity: warning, odlm_namespace: ops}
            exp_annotations:
              summary: ODLM in namespace ops does not run, so no change of a request is acted on.
              description: Run `kubectl opreq status -A` for the cause.
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#odlmdown
      - {eval_time: 16m, alertname: ODLMDown}
  - name: one live manager is enough
    interval: 1m
    input_series:
      - series: up{job="opreq-status-metrics", pod="a"}
        values: 0x40
      - series: up{job="opreq-status-metrics", pod="b"}
        values: 1x20 stale
    alert_rule_test:
      - {eval_time: 25m, alertname: OpreqStatusDown}
      - eval_time: 32m
        alertname: OpreqStatusDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No opreq-status manager answers, so its conditions are stale and its other alerts cannot fire.
              description: Look at Deployment opreq-status and its log.
              runbook_url: https://github.com/opreqstatus/opreq-status/blob/main/docs/alerting.md#opreqstatusdown
  - name: a restart resolves no alert, and brings none back that had ended
    interval: 1m
    input_series:
      - series: opreq_warmed_up{namespace="ours", pod="old"}
        values: 1x9 stale
      - series: opreq_warmed_up{namespace="ours", pod="new"}
        values: _x13 0x5 1x20
      - series: opreq_warmed_up{namespace="another-tenant"}
        values: 1x40
      - series: opreq_service_status{namespace="ours", pod="old", request_namespace="a", request="r", operand="db", operator_namespace="ops", status="Error"}
        values: 1x9 stale
      - series: opreq_service_status{namespace="ours", pod="new", request_namespace="a", request="r", operand="db", operator_namespace="ops", status="Error"}
        values: _x18 1x4 stale
      - series: opreq_service_status{namespace="ours", pod="old", request_namespace="a", request="r", operand="fixed", operator_namespace="ops", status="Error"}
        values: 1x4 stale
      - series: opreq_watch_up{namespace="ours", pod="old", resource="pods"}
        values: 0x9 stale
      - series: opreq_watch_up{namespace="ours", pod="new", resource="pods"}
        values: _x13 1 0x8 1x9
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing", alertname!="OpreqStatusDown"}[41m])
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="OperandRequestStalled", alertstate="firing", operand="db", operator_namespace="ops", severity="critical"}', value: 21}
          - {labels: '{alertname="OperandRequestStalled", alertstate="firing", operand="fixed", operator_namespace="ops", severity="critical"}', value: 3}
          - {labels: '{alertname="OpreqStatusCannotWatch", alertstate="firing", resource="pods", severity="warning"}', value: 18}
