apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: opreq-status
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: opreq-status
  endpoints:
    - port: metrics
      scheme: https
      authorization:
        credentials: {name: opreq-status-scraper, key: token}
      # The manager's certificate is self-signed unless --metrics-cert-path is set.
      tlsConfig:
        insecureSkipVerify: true
