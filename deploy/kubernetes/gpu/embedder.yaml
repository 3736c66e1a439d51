apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
  namespace: talkpoint
spec:
  template:
    spec:
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      containers:
        - name: service
          env: [{ name: TALKPOINT_EMBEDDER_DEVICE, value: cuda }]
          resources:
            requests: { memory: 4Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
---
# CPU use says little about a GPU, so this follows the queue. It needs a custom metrics adapter.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder
  namespace: talkpoint
spec:
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Pods
      pods:
        metric: { name: talkpoint_embedder_queue_characters }
        target: { type: AverageValue, averageValue: 200k }
