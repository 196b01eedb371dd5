apiVersion: v1
kind: Service
metadata:
  name: opreq-status-metrics
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  selector:
    app.kubernetes.io/name: opreq-status
  ports:
    - {name: metrics, port: 8443, targetPort: metrics}
