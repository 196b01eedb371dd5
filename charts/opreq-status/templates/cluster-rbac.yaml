{{- if not .Values.tenant.namespaces }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-operands
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        rbac.authorization.k8s.io/aggregate-to-view: "true"
      matchExpressions:
        - {key: kubernetes.io/bootstrapping, operator: DoesNotExist}
    - matchLabels:
        opreq-status/aggregate-to-operands: "true"
---
{{ include "opreq-status.binding" (dict "name" "opreq-status-operands" "accountNamespace" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-metrics-auth
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
{{ include "opreq-status.binding" (dict "name" "opreq-status-metrics-auth" "accountNamespace" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
