{{- if .Values.tenant.namespaces }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: opreq-status
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: opreq-status
  policyTypes: [Ingress]
  ingress:
    - ports: [{protocol: TCP, port: 8081}]
    - ports: [{protocol: TCP, port: 8443}]
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [openshift-user-workload-monitoring, {{ quote .Values.monitoring.prometheus.namespace }}]
{{- end }}
