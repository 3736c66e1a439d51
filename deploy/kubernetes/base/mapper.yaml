apiVersion: v1
kind: Service
metadata:
  name: mapper
spec:
  clusterIP: None # the orchestrator finds each ready pod by DNS, and spreads the calls itself
  selector: { app.kubernetes.io/name: mapper }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mapper
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: mapper }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mapper }
    spec:
      containers:
        - name: service
          image: talkpoint-mapper
          resources:
            requests: { cpu: "500m", memory: 256Mi }
            limits: { memory: 1Gi }
          env:
            - name: TALKPOINT_QDRANT_API_KEY
              valueFrom: { secretKeyRef: { name: talkpoint, key: TALKPOINT_QDRANT_API_KEY, optional: true } }
