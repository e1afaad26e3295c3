listen:
  - 8080
  - { address: "[::1]:8443" }
threads: 4
transport: epoll
admin: { listen: 9902, token: "${ADMIN_TOKEN:-local-only}" }
trusted_proxies: [10.0.0.0/24]
shutdown: { delay: 5s, drain: 25s }
timeouts: { headers: 5s, idle: 30s, keep_alive: 2min }
max_body: 10MB
max_headers: 32KB
max_connections: 2000
max_keys: 50000
rate_limit_headers: [x-ratelimit, ietf]
refusal:
  json: { error: slow down, retry: "{retry_after}", share: 0.25 }

clients:
  from: [api_key:X-Api-Key, header:X-User]
  plan: header:X-Plan
  known:
    acme:
      api_keys: ["sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08", second-key]
      plan: vip
      weight: 1.5
      rates: { quota: 9000/h, chat/open: 8 }

limits:
  total: { rate: 10000/s, burst: 2000 }
  per-ip: { per: ip, rate: 100/min, unless: { ips: [10.8.0.0/16] } }
  quota: { per: client, rate: 1000/h, plans: { vip: 5000/h, staff: unlimited } }

upstreams:
  shop:
    servers: ["http://10.0.1.1:8000", { url: "http://shop.internal" }]
    timeouts: { connect: 1s, response: 10s }

groups:
  writes:
    labels: { team: checkout }
    methods: [POST, PUT]
    to: shop
    breaker: true
    limits:
      all: { rate: 50/s, algorithm: leaky-bucket, wait: 2s }

routes:
  # Only failed attempts count.
  login:
    path: /login
    methods: [POST]
    to: shop
    limits:
      failures: { per: ip, rate: 10/min, charge_on: [401, 403] }
  orders:
    regex: ^/api/v(?<version>\d+)/orders$
    group: writes
    labels: { tier: gold }
    limits:
      daily: { per: [client, param:version], rate: 500/day, timezone: Europe/Paris, mode: shadow }
  stock:
    path: /stock/{sku}
    host: "*.shop.example"
    headers: { X-Env: prod, X-Trace: { present: false } }
    query: { view: { regex: "full|short" } }
    to: shop
    limits:
      per-item: { per: param:sku, rate: 100/s, burst: 500, wait: 200ms, cost: 2 }
    breaker:
      window: 100 calls
      min_calls: 20
      open_when:
        - { error_rate: 40% }
        - { consecutive_failures: 5 }
        - { error_rate: 30%, mean_latency: 800ms, smoothing: 0.3 }
        - { slow_rate: 50%, slow: 1s, for: 10s }
      open_for: 30s
      failure_on: [5xx, 429]
      watch: writes
  chat:
    path: /v1/chat/**
    to: http://10.0.3.1:8000
    max_body: 1MB
    limits:
      open: { per: client, in_flight: 4, missing: refuse, plans: { vip: 6 } }
  health:
    path: /health
    skip_limits: [per-ip, quota]
    respond: { text: ok, headers: { Cache-Control: no-store } }
