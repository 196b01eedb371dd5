# A layer of its own, so that the kinds have changed before any namespace is set.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../rbac
  - ../../manager
  - view.yaml
  - network-policy.yaml
patches:
  - target: {kind: ClusterRole.*, name: opreq-status-(ibm|operands|metrics-.*)}
    patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: any}
  - target: {kind: ClusterRole, name: opreq-status}
    options: {allowKindChange: true}
    patch: |
      - {op: replace, path: /kind, value: Role}
      - {op: test, path: /rules/9/resources/0, value: nodes}
      - {op: remove, path: /rules/9}
  - target: {kind: ClusterRoleBinding, name: opreq-status}
    options: {allowKindChange: true}
    patch: |
      - {op: replace, path: /kind, value: RoleBinding}
      - {op: replace, path: /roleRef/kind, value: Role}
  # Securing the metrics takes TokenReviews, which no Role can grant.
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/env
        value: [{name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --namespaces=$(POD_NAMESPACE)}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --metrics-secure=false}
