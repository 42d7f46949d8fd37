apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 2
  maxReplicaCount: 50
  pollingInterval: 10
  triggers:
    - name: waiting
      type: temporal
      metadata:
        endpoint: from the settings
        namespace: from the settings
        taskQueue: replication-chunks
        queueTypes: activity
        targetQueueSize: "4"
    # A backlog leaves out the chunks that are running, so by it alone busy workers would look idle.
    - name: running
      type: metrics-api
      metadata:
        url: http://api-metrics.rowferry:8081/actuator/prometheus
        format: prometheus
        valueLocation: rowferry_chunks_running
        targetValue: "4"
  advanced:
    scalingModifiers:
      formula: waiting + running
      # A worker's chunk slots.
      target: "4"
      metricType: AverageValue
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 0
          policies:
            - {type: Pods, value: 48, periodSeconds: 15}
        scaleDown:
          stabilizationWindowSeconds: 300
          policies:
            - {type: Percent, value: 25, periodSeconds: 60}
