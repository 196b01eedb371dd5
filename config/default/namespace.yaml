apiVersion: v1
kind: Namespace
metadata:
  name: opreq-status
  labels:
    pod-security.kubernetes.io/enforce: restricted
