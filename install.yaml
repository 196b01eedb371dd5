# Generated from config/default by "make generate".
apiVersion: v1
kind: Namespace
metadata:
  labels:
    pod-security.kubernetes.io/enforce: restricted
  name: opreq-status
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: opreq-status
  namespace: opreq-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: opreq-status-leader-election
  namespace: opreq-status
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - opreq-status
  resources:
  - leases
  verbs:
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-ibm
rules:
- apiGroups:
  - cert-manager.io
  resources:
  - certificates
  - issuers
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - route.openshift.io
  resources:
  - routes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - operator.ibm.com
  resources:
  - accountiams
  - authentications
  - commonservices
  - ibmusagemeterings
  - mongodbs
  - namespacescopes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - operators.ibm.com
  resources:
  - commonwebuis
  - switcheritems
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - foundation.ibm.com
  resources:
  - navconfigurations
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - pg.ibm.com
  - postgresql.k8s.enterprisedb.io
  resources:
  - clusters
  - imagecatalogs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8s.keycloak.org
  resources:
  - keycloaks
  - keycloakrealmimports
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-metrics-auth
rules:
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-metrics-reader
rules:
- nonResourceURLs:
  - /metrics
  verbs:
  - get
---
aggregationRule:
  clusterRoleSelectors:
  - matchExpressions:
    - key: kubernetes.io/bootstrapping
      operator: DoesNotExist
    matchLabels:
      rbac.authorization.k8s.io/aggregate-to-view: "true"
  - matchLabels:
      opreq-status/aggregate-to-operands: "true"
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: opreq-status-operands
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: opreq-status-leader-election
  namespace: opreq-status
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: opreq-status-leader-election
subjects:
- kind: ServiceAccount
  name: opreq-status
  namespace: opreq-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: opreq-status
subjects:
- kind: ServiceAccount
  name: opreq-status
  namespace: opreq-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-ibm
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: opreq-status-ibm
subjects:
- kind: ServiceAccount
  name: opreq-status
  namespace: opreq-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-metrics-auth
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: opreq-status-metrics-auth
subjects:
- kind: ServiceAccount
  name: opreq-status
  namespace: opreq-status
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: opreq-status-operands
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: opreq-status-operands
subjects:
- kind: ServiceAccount
  name: opreq-status
  namespace: opreq-status
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: opreq-status
  name: opreq-status-metrics
  namespace: opreq-status
spec:
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
  selector:
    app.kubernetes.io/name: opreq-status
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: opreq-status
  name: opreq-status
  namespace: opreq-status
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: opreq-status
  template:
    metadata:
      labels:
        app.kubernetes.io/name: opreq-status
    spec:
      containers:
      - args:
        - --leader-elect
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8443
        image: opreq-status:latest
        imagePullPolicy: IfNotPresent
        livenessProbe:
          httpGet:
            path: /healthz
            port: probes
          initialDelaySeconds: 15
          periodSeconds: 20
        name: manager
        ports:
        - containerPort: 8443
          name: metrics
        - containerPort: 8081
          name: probes
        readinessProbe:
          httpGet:
            path: /readyz
            port: probes
          periodSeconds: 10
        resources:
          limits:
            cpu: "1"
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 96Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: opreq-status
      terminationGracePeriodSeconds: 20
