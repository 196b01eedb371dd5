# docs/permissions.md says why each rule is needed.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status
rules:
  - apiGroups: [operator.ibm.com]
    resources: [operandrequests, operandregistries, operandconfigs]
    verbs: [get, list, watch]
  - apiGroups: [operator.ibm.com]
    resources: [operandrequests/status]
    verbs: [patch]
  - apiGroups: [operators.coreos.com]
    resources: [subscriptions, installplans, clusterserviceversions, operatorgroups, catalogsources]
    verbs: [get, list, watch]
  - apiGroups: [packages.operators.coreos.com]
    resources: [packagemanifests]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create, patch]
  # Operands that IBM's configs commonly list, and that OLM makes no view role for.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch]
  - apiGroups: [cert-manager.io]
    resources: [certificates, issuers]
    verbs: [get, list, watch]
  - apiGroups: [route.openshift.io]
    resources: [routes]
    verbs: [get, list, watch]
  - apiGroups: [operator.ibm.com]
    resources: [operandbindinfos]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: opreq-status}
subjects:
  - {kind: ServiceAccount, name: opreq-status}
