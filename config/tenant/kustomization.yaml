# For a tenant who has only Roles. Set namespace to yours: the manager runs in it and watches it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenant
resources:
  - namespaced
