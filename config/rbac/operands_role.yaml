apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-operands
aggregationRule:
  clusterRoleSelectors:
    # OLM makes one of these for each CRD that an operator owns.
    - matchLabels:
        olm.managed: "true"
        rbac.authorization.k8s.io/aggregate-to-view: "true"
    # Label a ClusterRole of your own so, to add any other kind.
    - matchLabels:
        opreq-status/aggregate-to-operands: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-operands
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: opreq-status-operands}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
