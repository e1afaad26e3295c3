apiVersion: v1
kind: ConfigMap
metadata:
  name: weir-policy
  namespace: weir
  labels:
    weir.dev/policy: weir.yaml # The key that the webhook checks.
data:
  weir.yaml: |
    listen: 8080
    admin: { listen: "0.0.0.0:9901", token: "${ADMIN_TOKEN}" }
    shutdown: { delay: 10s, drain: 20s }
    # Without a store, each pod counts for itself.
    # store: { redis: "redis://redis:6379" }
    # Behind an ingress, every client has the ingress's address until it is trusted.
    # trusted_proxies: [10.0.0.0/24]
    routes:
      api:
        path: /**
        to: http://shop.default.svc:80
        labels: { team: checkout, service: shop }
        breaker: {}
        limits:
          per-ip: { per: ip, rate: 100/min }
