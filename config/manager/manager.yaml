apiVersion: apps/v1
kind: Deployment
metadata:
  name: opreq-status
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: opreq-status
  template:
    metadata:
      labels:
        app.kubernetes.io/name: opreq-status
    spec:
      serviceAccountName: opreq-status
      terminationGracePeriodSeconds: 20
      nodeSelector:
        kubernetes.io/os: linux
      # No runAsUser: OpenShift assigns one, and the manager runs under any.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          image: opreq-status:latest
          imagePullPolicy: IfNotPresent
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
          ports:
            - {name: metrics, containerPort: 8443}
            - {name: probes, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            initialDelaySeconds: 15
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 10
          resources:
            requests: {cpu: 10m, memory: 96Mi}
            limits: {cpu: "1", memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
