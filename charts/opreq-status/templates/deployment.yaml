{{- $tenant := .Values.tenant }}
{{- $serviceCA := include "opreq-status.serviceCA" . }}
{{- if and $tenant.namespaces (not $tenant.conditions) (get .Values.flags "write-conditions") }}
{{- fail "for conditions in a tenant, set tenant.conditions in place of flags.write-conditions" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: opreq-status
  namespace: {{ quote .Release.Namespace }}
  labels:
    app.kubernetes.io/name: opreq-status
spec:
  replicas: {{ .Values.replicas }}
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
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: manager
          {{- with .Values.image }}
          image: {{ print .repository (ternary (print ":" .tag) (print "@" .digest) (empty .digest)) | quote }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            {{- if $tenant.namespaces }}
            - --namespaces={{ prepend (without $tenant.namespaces .Release.Namespace) "$(POD_NAMESPACE)" | uniq | join "," }}
            - --metrics-secure=false
            {{- if not $tenant.conditions }}
            - --write-conditions=false
            {{- end }}
            {{- end }}
            {{- if $serviceCA }}
            - --metrics-cert-path=/metrics-tls
            {{- end }}
            {{- if .Values.logs }}
            - --logs
            {{- end }}
            {{- range $flag, $value := .Values.flags }}
            - {{ printf "--%s=%v" $flag $value | quote }}
            {{- end }}
          {{- if $tenant.namespaces }}
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          {{- end }}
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
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          {{- if $serviceCA }}
          volumeMounts:
            - {name: metrics-tls, mountPath: /metrics-tls, readOnly: true}
      volumes:
        - {name: metrics-tls, secret: {secretName: opreq-status-metrics-tls}}
      {{- end }}
