# A public API with nothing else in front of it.
#
#   ACME_KEY=... JWKS_URL=... CERT=... KEY=... weir run examples/public-api.yaml

listen:
  - ${LISTEN:-8080}
  - address: ${TLS_LISTEN:-8443}
    tls: { cert: "${CERT:-fullchain.pem}", key: "${KEY:-privkey.pem}" }
admin:
  listen: ${ADMIN_LISTEN:-127.0.0.1:9901}

jwt:
  jwks: ${JWKS_URL:-https://login.example/jwks.json}
  issuer: https://login.example
  audience: api
clients:
  from: ["api_key:X-Api-Key", "claim:sub"]
  plan: claim:plan
  known:
    acme: { api_keys: ["${ACME_KEY}"], plan: pro }

auth: [api_key, jwt]
compress: true
limits:
  per-ip: { per: ip, rate: 600/min } # This one also counts requests with bad credentials.

upstreams:
  api:
    servers: ${API_URL:-http://127.0.0.1:9000}

groups:
  v1:
    to: api
    breaker: {}
    limits:
      plan: { per: client, rate: 5/min, plans: { pro: 300/min } }

routes:
  to-https:
    scheme: http
    auth: none
    redirect: "https://{host}{uri}"

  # What the upstream marks as public is cached for all clients, and outlasts an outage.
  catalog:
    path: /v1/catalog/**
    methods: [GET]
    group: v1
    cache: true
    fallback:
      - cache: { max_age: 1h }

  orders:
    path: /v1/orders/**
    group: v1
    allow: { plans: [pro] }
    set_headers: { X-Client: "{client}" }
    fallback:
      - respond: { status: 503, json: { error: "Orders are paused. Please try again soon." } }
