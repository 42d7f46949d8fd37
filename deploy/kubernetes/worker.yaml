apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # No replicas: KEDA sets them.
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rowferry-worker}
    spec:
      # Longer than the worker's own grace, in which its chunks finish.
      terminationGracePeriodSeconds: 630
      containers:
        - name: rowferry
          args: [worker]
          env:
            - {name: ROWFERRY_WORKER_GRACE, value: 10m}
            - {name: ROWFERRY_WORKER_CHUNKSLOTS, value: "4"}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: rowferry-key}
            - secretRef: {name: rowferry-databases, optional: true}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  maxUnavailable: 25%
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-worker}
