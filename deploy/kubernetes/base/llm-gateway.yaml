apiVersion: v1
kind: Service
metadata:
  name: llm-gateway
spec:
  clusterIP: None # the orchestrator finds each ready pod by DNS, and spreads the calls itself
  selector: { app.kubernetes.io/name: llm-gateway }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: llm-gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: llm-gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: llm-gateway }
    spec:
      containers:
        - name: service
          image: talkpoint-llm-gateway
          resources:
            requests: { cpu: "100m", memory: 256Mi }
            limits: { memory: 512Mi }
          env:
            - name: TALKPOINT_REDIS_URL
              valueFrom: { secretKeyRef: { name: talkpoint, key: TALKPOINT_REDIS_URL } }
            - name: TALKPOINT_LLM_API_KEY
              valueFrom: { secretKeyRef: { name: talkpoint, key: TALKPOINT_LLM_API_KEY, optional: true } }
