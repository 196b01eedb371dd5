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
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-metrics-auth
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: opreq-status-metrics-auth}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
---
# Bind this to whoever scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
