# Like ../tenant, with Events and no conditions. Any namespace's admin may apply it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../tenant
patches:
  - target: {kind: Role, name: opreq-status}
    patch: |
      - {op: test, path: /rules/1/resources, value: [operandrequests/status]}
      - {op: remove, path: /rules/1}
      - {op: test, path: /rules/1/resources, value: [configmaps]}
      - {op: remove, path: /rules/1}
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --write-conditions=false}
