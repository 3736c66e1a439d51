# Needs a Secret named `talkpoint`, and a Postgres and a Redis of yours: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: talkpoint
labels:
  - pairs: { app.kubernetes.io/part-of: talkpoint }
    includeTemplates: true
resources:
  - orchestrator.yaml
  - embedder.yaml
  - clusterer.yaml
  - llm-gateway.yaml
  - mapper.yaml
  - policies.yaml
patches:
  - path: every-service.yaml
    target: { kind: Deployment }
configMapGenerator:
  - name: talkpoint
    literals: [TALKPOINT_LOG_LEVEL=info]
images:
  - { name: talkpoint-orchestrator, newTag: 1.0.0 }
  - { name: talkpoint-embedder, newTag: 1.0.0 }
  - { name: talkpoint-clusterer, newTag: 1.0.0 }
  - { name: talkpoint-llm-gateway, newTag: 1.0.0 }
  - { name: talkpoint-mapper, newTag: 1.0.0 }
