# The default install with user-workload monitoring, on a certificate from OpenShift's service CA.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - ../prometheus
patches:
  - target: {kind: Service}
    patch: |
      - op: add
        path: /metadata/annotations
        value: {service.beta.openshift.io/serving-cert-secret-name: opreq-status-metrics-tls}
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --metrics-cert-path=/metrics-tls
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts
        value: [{name: metrics-tls, mountPath: /metrics-tls, readOnly: true}]
      - op: add
        path: /spec/template/spec/volumes
        value: [{name: metrics-tls, secret: {secretName: opreq-status-metrics-tls}}]
  - target: {kind: ServiceMonitor}
    patch: |
      - op: replace
        path: /spec/endpoints/0/tlsConfig
        value:
          serverName: opreq-status-metrics.opreq-status.svc
          ca:
            configMap: {name: openshift-service-ca.crt, key: service-ca.crt}
