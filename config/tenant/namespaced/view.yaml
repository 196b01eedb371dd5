# OLM adds the kinds of each operator to this role, so that the manager can read the operands.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: opreq-status-view
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
