{{- $own := .Release.Namespace }}
{{- $tenant := .Values.tenant }}
{{- $rules := list }}
{{- range .Files.Get "files/rules.yaml" | fromYamlArray }}
{{- $forConditions := or (has "operandrequests/status" .resources) (has "configmaps" .resources) }}
{{- if or (not $tenant.namespaces) (and (not (has "nodes" .resources)) (or $tenant.conditions (not $forConditions))) }}
{{- $rules = append $rules . }}
{{- end }}
{{- end }}
{{- if .Values.logs }}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "pods/log") "verbs" (list "get")) }}
{{- end }}
{{- range .Values.extraOperands }}
{{- $rules = append $rules (dict "apiGroups" (list .apiGroup) "resources" .resources "verbs" (list "get" "list" "watch")) }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: opreq-status
  namespace: {{ quote $own }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: opreq-status-leader-election
  namespace: {{ quote $own }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [opreq-status]
    verbs: [get, update]
---
{{ include "opreq-status.binding" (dict "name" "opreq-status-leader-election" "namespace" $own "accountNamespace" $own) }}
{{- /* The empty name stands for the whole cluster. */}}
{{- range ternary (list "") (prepend $tenant.namespaces $own | uniq) (empty $tenant.namespaces) }}
---
{{ include "opreq-status.role" (dict "name" "opreq-status" "namespace" . "rules" $rules "accountNamespace" $own) }}
{{- if and . $tenant.view }}
---
{{ include "opreq-status.binding" (dict "name" "opreq-status-view" "clusterRole" "view" "namespace" . "accountNamespace" $own) }}
{{- end }}
{{- if or (not .) $tenant.ibmOperands }}
---
{{ include "opreq-status.role" (dict "name" "opreq-status-ibm" "namespace" . "rules" ($.Files.Get "files/ibm-rules.yaml" | fromYamlArray) "accountNamespace" $own) }}
{{- end }}
{{- end }}
