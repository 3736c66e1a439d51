apiVersion: v1
kind: Service
metadata:
  name: embedder
spec:
  clusterIP: None # the orchestrator finds each ready pod by DNS, and spreads the calls itself
  selector: { app.kubernetes.io/name: embedder }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: embedder }
  template:
    metadata:
      labels: { app.kubernetes.io/name: embedder }
    spec:
      containers:
        - name: service
          image: talkpoint-embedder
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 3Gi }
          env:
            - { name: OMP_NUM_THREADS, value: "2" }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: embedder }
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
