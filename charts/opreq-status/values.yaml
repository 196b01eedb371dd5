# No image is published. Push one with `make image-push`, and name it here.
image:
  repository: opreq-status
  tag: latest
  # If set, it is used in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Such as [{name: pull-secret}].
imagePullSecrets: []

# The manager's flags, without their dashes, such as {grace: 1m, subscription-events: true, leader-elect-lease-duration: 3m}.
flags: {}

# Quote the deciding line of a log in each Warning. This adds the permission to read the logs of pods.
logs: false

tenant:
  # If set, the chart creates only Roles, and the manager watches only these namespaces and its own.
  namespaces: []
  # Also write conditions. Whoever installs must be allowed to patch operandrequests/status.
  conditions: false
  # Bind the ClusterRole view, to which OLM adds the kinds of each operator. It also grants ConfigMaps and logs.
  view: true
  # Also read the operands of IBM's config. Whoever installs must be allowed to read all of files/ibm-rules.yaml.
  ibmOperands: false

# More kinds of operand to read, such as [{apiGroup: postgresql.cnpg.io, resources: [clusters]}].
extraOperands: []

# One is active at a time.
replicas: 1
resources:
  requests: {cpu: 10m, memory: 96Mi}
  limits: {cpu: "1", memory: 256Mi}
nodeSelector:
  kubernetes.io/os: linux
tolerations: []

monitoring:
  # none, kube-prometheus-stack, kube-prometheus or openshift. All but none add a ServiceMonitor and the alerts.
  stack: none
  # For the ServiceMonitor and the alerts. kube-prometheus-stack needs the name of its own Helm release here.
  labels:
    release: kube-prometheus-stack
  # With kube-prometheus: who is allowed to find the manager.
  # In a tenant, only this namespace and openshift-user-workload-monitoring may reach the metrics.
  prometheus:
    namespace: monitoring
    serviceAccount: prometheus-k8s
  # Adds the dashboard as a ConfigMap, which Grafana's sidecar loads.
  dashboard: false
