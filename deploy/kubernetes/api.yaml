apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-api}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rowferry-api}
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rowferry-api}
      containers:
        - name: rowferry
          args: [api]
          # Until its endpoint has been withdrawn.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: rowferry-key}
            - secretRef: {name: rowferry-api}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {memory: 768Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app.kubernetes.io/name: rowferry-api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
# Health and metrics need no token here, so keep this one inside the cluster.
apiVersion: v1
kind: Service
metadata:
  name: api-metrics
spec:
  selector: {app.kubernetes.io/name: rowferry-api}
  ports:
    - {name: management, port: 8081, targetPort: management}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  minAvailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: rowferry-api}
