# This leaves out ../prometheus, so that it installs where the ServiceMonitor API is not served.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: opreq-status
resources:
  - namespace.yaml
  - ../rbac
  - ../manager
