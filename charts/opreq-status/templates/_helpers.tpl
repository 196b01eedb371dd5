{{/* The names of the objects are fixed, because the lease, the alerts and the manual use them. */}}

{{/* A binding of a role to one ServiceAccount. With no namespace it is a ClusterRoleBinding. */}}
{{- define "opreq-status.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}RoleBinding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ if or .clusterRole (not .namespace) }}Cluster{{ end }}Role, name: {{ .clusterRole | default .role | default .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .account | default "opreq-status" | quote }}, namespace: {{ quote .accountNamespace }}}
{{- end }}

{{/* A role with its rules, and its binding. */}}
{{- define "opreq-status.role" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}Role
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
rules: {{- toYaml .rules | nindent 2 }}
---
{{ include "opreq-status.binding" . }}
{{- end }}

{{/* Not empty if the metrics have a certificate from OpenShift's service CA. */}}
{{- define "opreq-status.serviceCA" -}}
{{ if and (eq .Values.monitoring.stack "openshift") (not .Values.tenant.namespaces) }}true{{ end }}
{{- end }}
