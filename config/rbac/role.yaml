# docs/permissions.md says why each rule is needed. A namespace's admin may grant all but the patch of the status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status
rules:
  - apiGroups: [operator.ibm.com]
    resources: [operandrequests, operandregistries, operandconfigs, operandbindinfos]
    verbs: [get, list, watch]
  - apiGroups: [operator.ibm.com]
    resources: [operandrequests/status]
    verbs: [patch]
  # To wake ODLM. Server-side apply needs no more than this one name, even to create it.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [opreq-status-wake]
    verbs: [create, patch]
  - apiGroups: [operators.coreos.com]
    resources: [subscriptions, installplans, clusterserviceversions, operatorgroups, catalogsources]
    verbs: [get, list, watch]
  - apiGroups: [packages.operators.coreos.com]
    resources: [packagemanifests]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create, patch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
  # A tenant's Role leaves out this last rule.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: opreq-status}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
