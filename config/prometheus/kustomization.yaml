apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: opreq-status
resources:
  - scraper.yaml
  - monitor.yaml
  - rules.yaml
