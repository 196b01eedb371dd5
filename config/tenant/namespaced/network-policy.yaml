# A tenant's metrics have no authentication, so only monitoring may reach them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: opreq-status
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: opreq-status
  policyTypes: [Ingress]
  ingress:
    # Some network plugins also filter the kubelet's probes. This port shows no text of a tenant.
    - ports: [{protocol: TCP, port: 8081}]
    - ports: [{protocol: TCP, port: 8443}]
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [openshift-user-workload-monitoring, monitoring]
