apiVersion: v1
kind: Service
metadata:
  name: clusterer
spec:
  clusterIP: None # the orchestrator finds each ready pod by DNS, and spreads the calls itself
  selector: { app.kubernetes.io/name: clusterer }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clusterer
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: clusterer }
  template:
    metadata:
      labels: { app.kubernetes.io/name: clusterer }
    spec:
      containers:
        - name: service
          image: talkpoint-clusterer
          resources:
            requests: { cpu: "500m", memory: 512Mi }
            limits: { memory: 4Gi }
          env:
            - { name: OMP_NUM_THREADS, value: "2" }
