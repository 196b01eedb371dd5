# Generated from config/rbac/role.yaml by "make generate".
- apiGroups:
  - operator.ibm.com
  resources:
  - operandrequests
  - operandregistries
  - operandconfigs
  - operandbindinfos
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - operandrequests/status
  verbs:
  - patch
- apiGroups:
  - ""
  resourceNames:
  - opreq-status-wake
  resources:
  - configmaps
  verbs:
  - create
  - patch
- apiGroups:
  - operators.coreos.com
  resources:
  - subscriptions
  - installplans
  - clusterserviceversions
  - operatorgroups
  - catalogsources
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - packages.operators.coreos.com
  resources:
  - packagemanifests
  verbs:
  - get
  - list
- apiGroups:
  - apps
  resources:
  - deployments
  - statefulsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  - persistentvolumeclaims
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
  - watch
  - create
  - patch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - list
  - watch
