# Prometheus scrapes as this account, which may do nothing else. OpenShift's
# user-workload monitoring rejects bearerTokenFile, so the token is in a Secret.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: opreq-status-scraper
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: opreq-status-scraper
  annotations:
    kubernetes.io/service-account.name: opreq-status-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-scraper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: opreq-status-metrics-reader}
subjects:
  - {kind: ServiceAccount, name: opreq-status-scraper}
