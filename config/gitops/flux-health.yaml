# Merge this into the spec of a Flux Kustomization. See docs/gitops.md.
healthCheckExprs:
  - apiVersion: operator.ibm.com/v1alpha1
    kind: OperandRequest
    # Flux tries these in order. The first holds back a verdict on an older generation.
    inProgress: >-
      !has(status.conditions) || !status.conditions.exists(c,
        c.type == 'Available' && c.message.startsWith('Generation ' + string(metadata.generation) + ': '))
    failed: >-
      status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True')
    current: >-
      status.conditions.exists(c, c.type == 'Available' && c.status == 'True') &&
      !status.conditions.exists(c, c.type == 'Reconciling' && c.status == 'True')
