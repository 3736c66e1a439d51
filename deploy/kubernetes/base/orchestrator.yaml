apiVersion: v1
kind: Service
metadata:
  name: orchestrator
spec:
  selector: { app.kubernetes.io/name: orchestrator }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orchestrator
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: orchestrator }
  template:
    metadata:
      labels: { app.kubernetes.io/name: orchestrator }
    spec:
      containers:
        - name: service
          image: talkpoint-orchestrator
          resources:
            requests: { cpu: "500m", memory: 512Mi }
            limits: { memory: 2Gi }
          env:
            - name: TALKPOINT_API_KEY
              valueFrom: { secretKeyRef: { name: talkpoint, key: TALKPOINT_API_KEY } }
            - name: TALKPOINT_DATABASE_URL
              valueFrom: { secretKeyRef: { name: talkpoint, key: TALKPOINT_DATABASE_URL } }
            - { name: TALKPOINT_EMBEDDER_URL, value: "http://embedder:8000" }
            - { name: TALKPOINT_CLUSTERER_URL, value: "http://clusterer:8000" }
            - { name: TALKPOINT_LLM_GATEWAY_URL, value: "http://llm-gateway:8000" }
            - { name: TALKPOINT_MAPPER_URL, value: "http://mapper:8000" }
