apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-operands
aggregationRule:
  clusterRoleSelectors:
    # OLM makes a view role for each CRD that an operator owns. Before OLM 0.26 it has no other fixed label.
    - matchLabels:
        rbac.authorization.k8s.io/aggregate-to-view: "true"
      # This leaves out the view role of Kubernetes itself, which has ConfigMaps and logs.
      matchExpressions:
        - {key: kubernetes.io/bootstrapping, operator: DoesNotExist}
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
