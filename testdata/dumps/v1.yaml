apiVersion: v1
items:
- apiVersion: opreq-status/v1
  apis:
  - groupVersion: admissionregistration.k8s.io/v1
    kinds:
    - MutatingWebhookConfiguration
    - ValidatingAdmissionPolicy
    - ValidatingAdmissionPolicyBinding
    - ValidatingWebhookConfiguration
  - groupVersion: apiextensions.k8s.io/v1
    kinds:
    - CustomResourceDefinition
  - groupVersion: apiregistration.k8s.io/v1
    kinds:
    - APIService
  - groupVersion: apps/v1
    kinds:
    - ControllerRevision
    - DaemonSet
    - Deployment
    - ReplicaSet
    - StatefulSet
  - groupVersion: authentication.k8s.io/v1
    kinds:
    - SelfSubjectReview
    - TokenReview
  - groupVersion: authorization.k8s.io/v1
    kinds:
    - LocalSubjectAccessReview
    - SelfSubjectAccessReview
    - SelfSubjectRulesReview
    - SubjectAccessReview
  - groupVersion: autoscaling/v1
    kinds:
    - HorizontalPodAutoscaler
  - groupVersion: autoscaling/v2
    kinds:
    - HorizontalPodAutoscaler
  - groupVersion: backup.example.com/v1
    kinds:
    - Backup
  - groupVersion: batch/v1
    kinds:
    - CronJob
    - Job
  - groupVersion: certificates.k8s.io/v1
    kinds:
    - CertificateSigningRequest
  - groupVersion: coordination.k8s.io/v1
    kinds:
    - Lease
  - groupVersion: discovery.k8s.io/v1
    kinds:
    - EndpointSlice
  - groupVersion: events.k8s.io/v1
    kinds:
    - Event
  - groupVersion: flowcontrol.apiserver.k8s.io/v1
    kinds:
    - FlowSchema
    - PriorityLevelConfiguration
  - groupVersion: networking.k8s.io/v1
    kinds:
    - IPAddress
    - Ingress
    - IngressClass
    - NetworkPolicy
    - ServiceCIDR
  - groupVersion: node.k8s.io/v1
    kinds:
    - RuntimeClass
  - groupVersion: operator.ibm.com/v1alpha1
    kinds:
    - OperandConfig
    - OperandRegistry
    - OperandRequest
  - groupVersion: operators.coreos.com/v1
    kinds:
    - OperatorCondition
    - OperatorGroup
  - groupVersion: operators.coreos.com/v1alpha1
    kinds:
    - CatalogSource
    - ClusterServiceVersion
    - InstallPlan
    - Subscription
  - groupVersion: operators.coreos.com/v1alpha2
    kinds:
    - OperatorGroup
  - groupVersion: operators.coreos.com/v2
    kinds:
    - OperatorCondition
  - groupVersion: packages.operators.coreos.com/v1
    kinds:
    - PackageManifest
  - groupVersion: plain.example.com/v1
    kinds:
    - Plain
  - groupVersion: policy/v1
    kinds:
    - PodDisruptionBudget
  - groupVersion: postgre.example.com/v1
    kinds:
    - Postgre
  - groupVersion: rbac.authorization.k8s.io/v1
    kinds:
    - ClusterRole
    - ClusterRoleBinding
    - Role
    - RoleBinding
  - groupVersion: resource.k8s.io/v1
    kinds:
    - DeviceClass
    - ResourceClaim
    - ResourceClaimTemplate
    - ResourceSlice
  - groupVersion: scheduling.k8s.io/v1
    kinds:
    - PriorityClass
  - groupVersion: storage.k8s.io/v1
    kinds:
    - CSIDriver
    - CSINode
    - CSIStorageCapacity
    - StorageClass
    - VolumeAttachment
    - VolumeAttributesClass
  - groupVersion: v1
    kinds:
    - Binding
    - ComponentStatus
    - ConfigMap
    - Endpoints
    - Event
    - LimitRange
    - Namespace
    - Node
    - PersistentVolume
    - PersistentVolumeClaim
    - Pod
    - PodTemplate
    - ReplicationController
    - ResourceQuota
    - Secret
    - Service
    - ServiceAccount
  build: v0.0.0-gf6f7e0d
  clusterOperatorNamespace: openshift-operators
  collected:
  - group: operator.ibm.com
    kind: OperandRegistry
    namespace: billing
  - group: operator.ibm.com
    kind: OperandRequest
    namespace: billing
  - group: operators.coreos.com
    kind: Subscription
    namespace: billing
  - group: operators.coreos.com
    kind: OperatorGroup
    namespace: billing-operators
  - group: operators.coreos.com
    kind: Subscription
    namespace: billing-operators
  - group: backup.example.com
    kind: Backup
    namespace: db
  - group: operators.coreos.com
    kind: ClusterServiceVersion
    namespace: db
  - group: apps
    kind: Deployment
    namespace: db
  - group: operators.coreos.com
    kind: InstallPlan
    namespace: db
  - group: operator.ibm.com
    kind: OperandConfig
    namespace: db
  - group: operator.ibm.com
    kind: OperandRegistry
    namespace: db
  - group: operator.ibm.com
    kind: OperandRequest
    namespace: db
  - group: operators.coreos.com
    kind: OperatorGroup
    namespace: db
  - group: plain.example.com
    kind: Plain
    namespace: db
  - group: postgre.example.com
    kind: Postgre
    namespace: db
  - group: operators.coreos.com
    kind: Subscription
    namespace: db
  - group: operators.coreos.com
    kind: CatalogSource
    namespace: openshift-marketplace
  - group: operators.coreos.com
    kind: ClusterServiceVersion
    namespace: search
  - group: apps
    kind: Deployment
    namespace: search
  - group: operators.coreos.com
    kind: InstallPlan
    namespace: search
  - group: operator.ibm.com
    kind: OperandRegistry
    namespace: search
  - group: operator.ibm.com
    kind: OperandRequest
    namespace: search
  - group: operators.coreos.com
    kind: OperatorGroup
    namespace: search
  - kind: Pod
    namespace: search
  - group: operators.coreos.com
    kind: Subscription
    namespace: search
  - group: operators.coreos.com
    kind: ClusterServiceVersion
    namespace: suite
  - group: operators.coreos.com
    kind: InstallPlan
    namespace: suite
  - group: operator.ibm.com
    kind: OperandRegistry
    namespace: suite
  - group: operator.ibm.com
    kind: OperandRequest
    namespace: suite
  - group: operators.coreos.com
    kind: OperatorGroup
    namespace: suite
  - group: operators.coreos.com
    kind: Subscription
    namespace: suite
  - group: operator.ibm.com
    kind: OperandRegistry
    namespace: tax
  - group: operator.ibm.com
    kind: OperandRequest
    namespace: tax
  - group: packages.operators.coreos.com
    kind: PackageManifest
    namespace: tax
  - group: operators.coreos.com
    kind: Subscription
    namespace: tax
  kind: DumpHeader
  time: "2026-12-25T13:57:54Z"
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRegistry
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    name: common-service
    namespace: billing
    uid: d61576c0-40e1-4a2f-8028-c349945fac00
  spec:
    operators:
    - channel: v1.0
      name: invoice-operator
      namespace: billing-operators
      packageName: invoice-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRequest
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    finalizers:
    - finalizer.request.ibm.com
    generation: 1
    labels:
      billing.common-service/config: "true"
      billing.common-service/registry: "true"
    name: services
    namespace: billing
    resourceVersion: "251"
    uid: 85de49e1-f548-47df-872f-d56036d60304
  spec:
    requests:
    - operands:
      - name: invoice-operator
      registry: common-service
      registryNamespace: billing
  status:
    phase: Installing
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      billing.services.invoice-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:49Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/invoice-operator.billing-operators: ""
    name: invoice-operator
    namespace: billing-operators
    uid: 455697db-61c1-4239-9f0c-4a9a9e27ead4
  spec:
    channel: v1.0
    installPlanApproval: Automatic
    name: invoice-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
- apiVersion: backup.example.com/v1
  kind: Backup
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: nightly
    namespace: db
    uid: ccdb3c21-5eb6-4400-868b-0475b823cada
  status:
    phase: Running
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      alm-examples: '[{"apiVersion":"backup.example.com/v1","kind":"Backup","metadata":{"name":"example-backup"},"spec":{}}]'
      olm.operatorNamespace: db
    creationTimestamp: "2026-12-25T13:57:50Z"
    finalizers:
    - operators.coreos.com/csv-cleanup
    labels:
      olm.managed: "true"
      operators.coreos.com/backup-operator.db: ""
    name: backup-operator.v1.0.0
    namespace: db
    uid: 8218ab76-0f7b-40b6-bf63-d6275ea691f1
  spec:
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: Backup
        name: backups.backup.example.com
        version: v1
    install:
      spec:
        deployments:
        - name: backup-operator
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: true
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    version: 1.0.0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: one or more requirements couldn't be found
      phase: Pending
      reason: RequirementsNotMet
    - lastTransitionTime: "2026-12-25T11:45:37Z"
      message: all requirements found, attempting install
      phase: InstallReady
      reason: AllRequirementsMet
    - lastTransitionTime: "2026-12-25T11:45:37Z"
      message: waiting for install components to report healthy
      phase: Installing
      reason: InstallSucceeded
    - lastTransitionTime: "2026-12-25T11:45:37Z"
      message: 'installing: waiting for deployment backup-operator to become ready:
        waiting for spec update of deployment "backup-operator" to be observed...'
      phase: Installing
      reason: InstallWaiting
    - lastTransitionTime: "2026-12-25T11:45:41Z"
      message: install strategy completed with no errors
      phase: Succeeded
      reason: InstallSucceeded
    lastTransitionTime: "2026-12-25T11:45:41Z"
    message: install strategy completed with no errors
    phase: Succeeded
    reason: InstallSucceeded
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      alm-examples: '[{"apiVersion":"plain.example.com/v1","kind":"Plain","metadata":{"name":"example-plain"},"spec":{}}]'
      olm.operatorNamespace: db
    creationTimestamp: "2026-12-25T13:57:50Z"
    finalizers:
    - operators.coreos.com/csv-cleanup
    labels:
      olm.managed: "true"
      operators.coreos.com/plain-operator.db: ""
    name: plain-operator.v1.0.0
    namespace: db
    uid: 8b14b1eb-2d7a-4297-982a-c6a626e93973
  spec:
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: Plain
        name: plains.plain.example.com
        version: v1
    install:
      spec:
        deployments:
        - name: plain-operator
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: true
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    version: 1.0.0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:30Z"
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: "2026-12-25T11:45:30Z"
      message: one or more requirements couldn't be found
      phase: Pending
      reason: RequirementsNotMet
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: all requirements found, attempting install
      phase: InstallReady
      reason: AllRequirementsMet
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: waiting for install components to report healthy
      phase: Installing
      reason: InstallSucceeded
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: 'installing: waiting for deployment plain-operator to become ready:
        deployment "plain-operator" not available: Deployment does not have minimum
        availability.'
      phase: Installing
      reason: InstallWaiting
    - lastTransitionTime: "2026-12-25T11:45:36Z"
      message: install strategy completed with no errors
      phase: Succeeded
      reason: InstallSucceeded
    lastTransitionTime: "2026-12-25T11:45:36Z"
    message: install strategy completed with no errors
    phase: Succeeded
    reason: InstallSucceeded
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      alm-examples: '[{"apiVersion":"postgre.example.com/v1","kind":"Postgre","metadata":{"name":"example-postgre"},"spec":{}}]'
      olm.operatorNamespace: db
    creationTimestamp: "2026-12-25T13:57:50Z"
    finalizers:
    - operators.coreos.com/csv-cleanup
    labels:
      olm.managed: "true"
      operators.coreos.com/postgre-operator.db: ""
    name: postgre-operator.v1.0.0
    namespace: db
    uid: a6709976-51e9-4441-8ee4-88ddd848e6f5
  spec:
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: Postgre
        name: postgres.postgre.example.com
        version: v1
    install:
      spec:
        deployments:
        - name: postgre-operator
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: true
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    version: 1.0.0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: one or more requirements couldn't be found
      phase: Pending
      reason: RequirementsNotMet
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: all requirements found, attempting install
      phase: InstallReady
      reason: AllRequirementsMet
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: waiting for install components to report healthy
      phase: Installing
      reason: InstallSucceeded
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: 'installing: waiting for deployment postgre-operator to become ready:
        deployment "postgre-operator" not available: Deployment does not have minimum
        availability.'
      phase: Installing
      reason: InstallWaiting
    - lastTransitionTime: "2026-12-25T11:45:40Z"
      message: install strategy completed with no errors
      phase: Succeeded
      reason: InstallSucceeded
    lastTransitionTime: "2026-12-25T11:45:40Z"
    message: install strategy completed with no errors
    phase: Succeeded
    reason: InstallSucceeded
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T13:57:50Z"
    labels:
      olm.deployment-spec-hash: 9GwrNctF0YCAMKm97GHot7hYMQN378FO9ol14A
      olm.managed: "true"
      olm.owner: backup-operator.v1.0.0
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: db
      operators.coreos.com/backup-operator.db: ""
    name: backup-operator
    namespace: db
    uid: 0ef63807-a99f-446c-a5ee-11c2295bfc06
  spec:
    replicas: 1
    selector:
      matchLabels:
        name: backup-operator
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:41Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T11:45:37Z"
      message: ReplicaSet "backup-operator-84465c67c9" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 2
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T13:57:50Z"
    labels:
      olm.deployment-spec-hash: YUzV0de5Y8jt47MGmtYWNmeNSgjnAd9vvkCBP
      olm.managed: "true"
      olm.owner: plain-operator.v1.0.0
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: db
      operators.coreos.com/plain-operator.db: ""
    name: plain-operator
    namespace: db
    uid: e6f95fce-2dc9-4c8e-bf2b-db9f00095a7b
  spec:
    replicas: 1
    selector:
      matchLabels:
        name: plain-operator
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:36Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T11:45:32Z"
      message: ReplicaSet "plain-operator-7477f55b47" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T13:57:50Z"
    labels:
      olm.deployment-spec-hash: 6JkVLVXmPpsMSDnE6do9FukUbwD3eEXd5ZKGcj
      olm.managed: "true"
      olm.owner: postgre-operator.v1.0.0
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: db
      operators.coreos.com/postgre-operator.db: ""
    name: postgre-operator
    namespace: db
    uid: 4d2b7e5f-db7e-4824-95c0-eaae18735bc8
  spec:
    replicas: 1
    selector:
      matchLabels:
        name: postgre-operator
  status:
    availableReplicas: 1
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:40Z"
      message: Deployment has minimum availability.
      reason: MinimumReplicasAvailable
      status: "True"
      type: Available
    - lastTransitionTime: "2026-12-25T11:45:35Z"
      message: ReplicaSet "postgre-operator-5dfc5d4fdf" has successfully progressed.
      reason: NewReplicaSetAvailable
      status: "True"
      type: Progressing
    observedGeneration: 2
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    generateName: install-
    name: install-j2bfm
    namespace: db
    uid: 9934bc23-6efa-4e01-ad80-b61543cae3fa
  spec:
    approval: Automatic
    approved: true
    clusterServiceVersionNames:
    - plain-operator.v1.0.0
    - postgre-operator.v1.0.0
    - backup-operator.v1.0.0
    generation: 1
  status:
    catalogSources:
    - example-operators
    conditions:
    - lastTransitionTime: "2026-12-25T11:45:38Z"
      status: "True"
      type: Installed
    phase: Complete
    startTime: "2026-12-25T11:45:38Z"
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandConfig
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    name: common-service
    namespace: db
    uid: df0987f7-66c0-40d3-92fc-2a29899adb30
  spec:
    services:
    - name: postgre-operator
      spec:
        postgre: {}
    - name: plain-operator
      spec:
        plain: {}
  status:
    serviceStatus:
      plain-operator:
        customResourceStatus:
          Plain: Running
      postgre-operator:
        customResourceStatus:
          Postgre: Running
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRegistry
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    name: common-service
    namespace: db
    uid: 1da521f4-6aee-426a-a175-ae18c83ba4d6
  spec:
    operators:
    - channel: v1.0
      name: postgre-operator
      namespace: db
      packageName: postgre-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
    - channel: v1.0
      name: backup-operator
      namespace: db
      packageName: backup-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
    - channel: v1.0
      name: plain-operator
      namespace: db
      packageName: plain-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRequest
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    finalizers:
    - finalizer.request.ibm.com
    generation: 1
    labels:
      db.common-service/config: "true"
      db.common-service/registry: "true"
    name: services
    namespace: db
    resourceVersion: "280"
    uid: 9d8bfcb7-a0ff-4343-82a1-8e10b3cf1930
  spec:
    requests:
    - operands:
      - name: postgre-operator
      - name: plain-operator
      - apiVersion: backup.example.com/v1
        instanceName: nightly
        kind: Backup
        name: backup-operator
      registry: common-service
      registryNamespace: db
  status:
    members:
    - operandCRList:
      - apiVersion: backup.example.com/v1
        kind: Backup
        name: nightly
    phase: Running
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    labels:
      operator.ibm.com/opreq-control: "true"
    name: operand-deployment-lifecycle-manager-operatorgroup
    namespace: db
    uid: 7dc1da02-3dd0-491a-ac2e-2c5d4806a1f5
  spec:
    targetNamespaces:
    - db
    upgradeStrategy: Default
  status:
    namespaces:
    - db
- apiVersion: plain.example.com/v1
  kind: Plain
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: example-plain
    namespace: db
    uid: ed30d1e7-a856-49cc-ab2e-bbd7801e27ae
- apiVersion: postgre.example.com/v1
  kind: Postgre
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: example-postgre
    namespace: db
    uid: a5788f7b-96e4-471b-a776-49aa429d2da0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:46:44Z"
      message: storageclass "fast" not found
      reason: StorageFailed
      status: "False"
      type: Ready
    phase: Failed
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      db.services.backup-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:49Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/backup-operator.db: ""
    name: backup-operator
    namespace: db
    uid: 68c50b8b-d28a-4b99-9ba0-460eb6504f46
  spec:
    channel: v1.0
    installPlanApproval: Automatic
    name: backup-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    currentCSV: backup-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-j2bfm
      namespace: db
    installedCSV: backup-operator.v1.0.0
    state: AtLatestKnown
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      db.services.plain-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:49Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/plain-operator.db: ""
    name: plain-operator
    namespace: db
    uid: ccf74bde-7b61-4e9d-8e2e-770461f29e87
  spec:
    channel: v1.0
    installPlanApproval: Automatic
    name: plain-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    currentCSV: plain-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-j2bfm
      namespace: db
    installedCSV: plain-operator.v1.0.0
    state: AtLatestKnown
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      db.services.postgre-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:49Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/postgre-operator.db: ""
    name: postgre-operator
    namespace: db
    uid: f1601c89-561e-4b95-b48e-7df429d9c116
  spec:
    channel: v1.0
    installPlanApproval: Automatic
    name: postgre-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    currentCSV: postgre-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-j2bfm
      namespace: db
    installedCSV: postgre-operator.v1.0.0
    state: AtLatestKnown
- apiVersion: operators.coreos.com/v1alpha1
  kind: CatalogSource
  metadata:
    creationTimestamp: "2026-12-25T13:57:49Z"
    name: example-operators
    namespace: openshift-marketplace
    uid: 3000e155-20e8-4f18-b582-165e2149ee1f
  spec:
    sourceType: grpc
  status:
    connectionState:
      lastObservedState: READY
- apiVersion: operators.coreos.com/v1alpha1
  kind: ClusterServiceVersion
  metadata:
    annotations:
      alm-examples: '[{"apiVersion":"indexer.example.com/v1","kind":"Indexer","metadata":{"name":"example-indexer"},"spec":{}}]'
      olm.operatorNamespace: search
    creationTimestamp: "2026-12-25T13:57:52Z"
    finalizers:
    - operators.coreos.com/csv-cleanup
    labels:
      olm.managed: "true"
      operators.coreos.com/indexer-operator.search: ""
    name: indexer-operator.v1.0.0
    namespace: search
    uid: 49282f82-5bcf-46a9-ae9e-908413090aaa
  spec:
    cleanup:
      enabled: false
    customresourcedefinitions:
      owned:
      - kind: Indexer
        name: indexers.indexer.example.com
        version: v1
    install:
      spec:
        deployments:
        - name: indexer-operator
    installModes:
    - supported: true
      type: OwnNamespace
    - supported: true
      type: SingleNamespace
    - supported: true
      type: MultiNamespace
    - supported: true
      type: AllNamespaces
    version: 1.0.0
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:34:57Z"
      message: requirements not yet checked
      phase: Pending
      reason: RequirementsUnknown
    - lastTransitionTime: "2026-12-25T11:34:57Z"
      message: one or more requirements couldn't be found
      phase: Pending
      reason: RequirementsNotMet
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      message: all requirements found, attempting install
      phase: InstallReady
      reason: AllRequirementsMet
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      message: waiting for install components to report healthy
      phase: Installing
      reason: InstallSucceeded
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      message: 'installing: waiting for deployment indexer-operator to become ready:
        waiting for spec update of deployment "indexer-operator" to be observed...'
      phase: Installing
      reason: InstallWaiting
    lastTransitionTime: "2026-12-25T11:34:59Z"
    message: 'installing: waiting for deployment indexer-operator to become ready:
      deployment "indexer-operator" not available: Deployment does not have minimum
      availability.'
    phase: Installing
    reason: InstallWaiting
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      olm.deployment-spec-hash: 7t1P6clQkrNfN6ltT5X4Xpbfvmm9bs3nXIS9cI
      olm.managed: "true"
      olm.owner: indexer-operator.v1.0.0
      olm.owner.kind: ClusterServiceVersion
      olm.owner.namespace: search
      operators.coreos.com/indexer-operator.search: ""
    name: indexer-operator
    namespace: search
    uid: 060d4b1a-2410-44b0-9a78-18ccb6b06bf4
  spec:
    replicas: 1
    selector:
      matchLabels:
        name: indexer-operator
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      message: ReplicaSet "indexer-operator-77f7f85878" is progressing.
      reason: ReplicaSetUpdated
      status: "True"
      type: Progressing
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    generateName: install-
    name: install-r8fgw
    namespace: search
    uid: 21b03a28-1f7e-460a-a766-53057451eae1
  spec:
    approval: Automatic
    approved: true
    clusterServiceVersionNames:
    - indexer-operator.v1.0.0
    generation: 1
  status:
    catalogSources:
    - example-operators
    conditions:
    - lastTransitionTime: "2026-12-25T11:35:00Z"
      status: "True"
      type: Installed
    phase: Complete
    startTime: "2026-12-25T11:35:00Z"
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRegistry
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: common-service
    namespace: search
    uid: 344fd5cd-ab45-4eba-9091-1b926bc66b5d
  spec:
    operators:
    - channel: v1.0
      name: indexer-operator
      namespace: search
      packageName: indexer-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRequest
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    finalizers:
    - finalizer.request.ibm.com
    generation: 1
    labels:
      search.common-service/config: "true"
      search.common-service/registry: "true"
    name: services
    namespace: search
    resourceVersion: "331"
    uid: b8c2d13e-da94-4708-b161-fda542da4ae9
  spec:
    requests:
    - operands:
      - name: indexer-operator
      registry: common-service
      registryNamespace: search
  status:
    phase: Running
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      operator.ibm.com/opreq-control: "true"
    name: operand-deployment-lifecycle-manager-operatorgroup
    namespace: search
    uid: 55a6bb42-98d4-4677-839b-9edaac3cf885
  spec:
    targetNamespaces:
    - search
    upgradeStrategy: Default
  status:
    namespaces:
    - search
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    generateName: indexer-operator-77f7f85878-
    labels:
      name: indexer-operator
      pod-template-hash: 77f7f85878
    name: indexer-operator-77f7f85878-b8mc8
    namespace: search
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: indexer-operator-77f7f85878
      uid: 0bbad1d9-2dbb-46e4-9184-dc9234cb718a
    uid: 3a02c92a-7248-45a0-b858-c7a40a65a579
  spec:
    containers:
    - image: registry.example.com/indexer-operator:1.0.0
      name: manager
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T11:34:59Z"
      status: "True"
      type: PodScheduled
    - lastTransitionTime: "2026-12-25T11:35:03Z"
      message: 'containers with unready status: [manager]'
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-25T11:35:03Z"
      message: 'containers with unready status: [manager]'
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    containerStatuses:
    - image: registry.example.com/indexer-operator:1.0.0
      name: manager
      ready: false
      restartCount: 0
      state:
        waiting:
          message: Back-off pulling image "registry.example.com/indexer-operator:1.0.0"
          reason: ImagePullBackOff
    phase: Pending
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      search.services.indexer-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/indexer-operator.search: ""
    name: indexer-operator
    namespace: search
    uid: b30a24f9-1169-4f88-a08c-a22b99671db0
  spec:
    channel: v1.0
    installPlanApproval: Automatic
    name: indexer-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    currentCSV: indexer-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-r8fgw
      namespace: search
    installedCSV: indexer-operator.v1.0.0
    state: AtLatestKnown
- apiVersion: operators.coreos.com/v1alpha1
  kind: InstallPlan
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    generateName: install-
    name: install-l5dp2
    namespace: suite
    uid: a890f601-954e-430f-8a9b-47a4eb09a1b7
  spec:
    approval: Manual
    approved: false
    clusterServiceVersionNames:
    - alarm-operator.v1.0.0
    - zone-operator.v1.0.0
    generation: 1
  status:
    bundleLookups:
    - identifier: alarm-operator.v1.0.0
      path: registry.example.com/alarm-operator-bundle:1.0.0
    - identifier: zone-operator.v1.0.0
      path: registry.example.com/zone-operator-bundle:1.0.0
    catalogSources:
    - example-operators
    phase: RequiresApproval
    plan:
    - resolving: alarm-operator.v1.0.0
      resource:
        group: operators.coreos.com
        kind: ClusterServiceVersion
        name: alarm-operator.v1.0.0
        version: v1alpha1
      status: Unknown
    - resolving: alarm-operator.v1.0.0
      resource:
        group: apiextensions.k8s.io
        kind: CustomResourceDefinition
        name: alarms.alarm.example.com
        version: v1
      status: Unknown
    - resolving: alarm-operator.v1.0.0
      resource:
        group: monitoring.coreos.com
        kind: PrometheusRule
        name: alarm-rules
        version: v1
      status: Unknown
    - resolving: alarm-operator.v1.0.0
      resource:
        kind: ServiceAccount
        name: alarm-operator
        version: v1
      status: Unknown
    - resolving: alarm-operator.v1.0.0
      resource:
        group: rbac.authorization.k8s.io
        kind: Role
        name: alarm-operator.v1.0.0-al-ccSV3if0vISiBidCzwnXFwZ9uCu1JgYeZ5vaap
        version: v1
      status: Unknown
    - resolving: alarm-operator.v1.0.0
      resource:
        group: rbac.authorization.k8s.io
        kind: RoleBinding
        name: alarm-operator.v1.0.0-al-ccSV3if0vISiBidCzwnXFwZ9uCu1JgYeZ5vaap
        version: v1
      status: Unknown
    - resolving: zone-operator.v1.0.0
      resource:
        group: operators.coreos.com
        kind: ClusterServiceVersion
        name: zone-operator.v1.0.0
        version: v1alpha1
      status: Unknown
    - resolving: zone-operator.v1.0.0
      resource:
        group: apiextensions.k8s.io
        kind: CustomResourceDefinition
        name: zones.zone.example.com
        version: v1
      status: Unknown
    - resolving: zone-operator.v1.0.0
      resource:
        kind: ServiceAccount
        name: zone-operator
        version: v1
      status: Unknown
    - resolving: zone-operator.v1.0.0
      resource:
        group: rbac.authorization.k8s.io
        kind: Role
        name: zone-operator.v1.0.0-zon-aWci7WkvnhowWRLG2KxYLGmmcgiLQt2aGHCcnx
        version: v1
      status: Unknown
    - resolving: zone-operator.v1.0.0
      resource:
        group: rbac.authorization.k8s.io
        kind: RoleBinding
        name: zone-operator.v1.0.0-zon-aWci7WkvnhowWRLG2KxYLGmmcgiLQt2aGHCcnx
        version: v1
      status: Unknown
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRegistry
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: common-service
    namespace: suite
    uid: b66576f3-2c1c-44ca-96a2-1f4fbc80a31d
  spec:
    operators:
    - channel: v1.0
      name: alarm-operator
      namespace: suite
      packageName: alarm-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
    - channel: v1.0
      name: zone-operator
      namespace: suite
      packageName: zone-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRequest
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    finalizers:
    - finalizer.request.ibm.com
    generation: 1
    labels:
      suite.common-service/config: "true"
      suite.common-service/registry: "true"
    name: services
    namespace: suite
    resourceVersion: "364"
    uid: 78a7e693-0046-4d1b-a75f-ec4b2dc436be
  spec:
    requests:
    - operands:
      - name: alarm-operator
      - name: zone-operator
      registry: common-service
      registryNamespace: suite
  status:
    phase: Installing
- apiVersion: operators.coreos.com/v1
  kind: OperatorGroup
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      operator.ibm.com/opreq-control: "true"
    name: operand-deployment-lifecycle-manager-operatorgroup
    namespace: suite
    uid: 3ff37c4f-a20d-4fc1-8ff5-9bf7cd8545d8
  spec:
    targetNamespaces:
    - suite
    upgradeStrategy: Default
  status:
    namespaces:
    - suite
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      suite.services.alarm-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/alarm-operator.suite: ""
    name: alarm-operator
    namespace: suite
    uid: 3e5dba26-7c4e-481c-960d-53ade7a5b383
  spec:
    channel: v1.0
    installPlanApproval: Manual
    name: alarm-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    conditions:
    - reason: UnpackingInProgress
      status: "True"
      type: BundleUnpacking
    - lastTransitionTime: "2026-12-25T11:47:08Z"
      reason: RequiresApproval
      status: "True"
      type: InstallPlanPending
    currentCSV: alarm-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-l5dp2
      namespace: suite
    state: UpgradePending
- apiVersion: operators.coreos.com/v1alpha1
  kind: Subscription
  metadata:
    annotations:
      suite.services.zone-operator/request: v1.0
    creationTimestamp: "2026-12-25T13:57:52Z"
    labels:
      operator.ibm.com/opreq-control: "true"
      operators.coreos.com/zone-operator.suite: ""
    name: zone-operator
    namespace: suite
    uid: 93571e40-3672-492d-a0a2-05335c70422e
  spec:
    channel: v1.0
    installPlanApproval: Manual
    name: zone-operator
    source: example-operators
    sourceNamespace: openshift-marketplace
  status:
    catalogHealth:
    - catalogSourceRef:
        name: example-operators
        namespace: openshift-marketplace
      healthy: true
    conditions:
    - reason: UnpackingInProgress
      status: "True"
      type: BundleUnpacking
    - lastTransitionTime: "2026-12-25T11:47:08Z"
      reason: RequiresApproval
      status: "True"
      type: InstallPlanPending
    currentCSV: zone-operator.v1.0.0
    installPlanGeneration: 1
    installPlanRef:
      name: install-l5dp2
      namespace: suite
    state: UpgradePending
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRegistry
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: common-service
    namespace: tax
    uid: 8b996db6-b522-4512-98f4-5510bb3790ec
  spec:
    operators:
    - channel: v4.6
      name: filing-operator
      namespace: tax
      packageName: filing-operator
      scope: public
      sourceName: example-operators
      sourceNamespace: openshift-marketplace
- apiVersion: operator.ibm.com/v1alpha1
  kind: OperandRequest
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    finalizers:
    - finalizer.request.ibm.com
    generation: 1
    labels:
      tax.common-service/config: "true"
      tax.common-service/registry: "true"
    name: services
    namespace: tax
    resourceVersion: "353"
    uid: 3bc48992-b61c-42c0-bc5c-d6e1de51a6af
  spec:
    requests:
    - operands:
      - name: filing-operator
      registry: common-service
      registryNamespace: tax
  status:
    phase: Failed
- apiVersion: packages.operators.coreos.com/v1
  kind: PackageManifest
  metadata:
    creationTimestamp: "2026-12-25T13:57:52Z"
    name: filing-operator
    namespace: tax
    uid: a66c681b-9be3-4b9f-b310-d241252c33ca
  status:
    catalogSource: example-operators
    catalogSourceNamespace: openshift-marketplace
    channels:
    - name: v1.0
    - name: v1.1
kind: List
