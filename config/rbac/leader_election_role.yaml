apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: opreq-status-leader-election
rules:
  # A create cannot be limited to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [opreq-status]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: opreq-status-leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: opreq-status-leader-election}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
