# mvn package && weir run --plugins target/plugins weir.yaml
listen: "${LISTEN:-8080}"
admin: { listen: "${ADMIN_LISTEN:-127.0.0.1:9901}" }
upstreams:
  shop: { servers: ["${SHOP_URL:-http://127.0.0.1:9000}"] }
  stock:
    discover: { source: "${INVENTORY_URL:-inventory://127.0.0.1:9002}", service: stock }
routes:
  reports:
    path: /reports/**
    to: "${REPORTS_URL:-http://127.0.0.1:9000}"
    filters:
      require-team: true
  stock: { path: /stock/**, to: stock }
  orders:
    path: /orders/**
    to: shop
    filters:
      tenant: { service: "${TENANTS_URL:-http://127.0.0.1:9001/tenants}" }
      json-envelope: { field: data }
    limits:
      per-tenant: { per: "attribute:tenant", rate: 3/min }
  webhooks:
    path: /webhooks/**
    to: shop
    filters:
      signature: { secret: "${WEBHOOK_SECRET}" }
