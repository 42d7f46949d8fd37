apiVersion: apps/v1
kind: Deployment
metadata:
  name: cdc
spec:
  # Each stream is read by one of them, and the other is its standby.
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-cdc}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rowferry-cdc}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rowferry-cdc}
      terminationGracePeriodSeconds: 30
      containers:
        - name: rowferry
          args: [cdc]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: rowferry-key}
            - secretRef: {name: rowferry-databases, optional: true}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cdc
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-cdc}
