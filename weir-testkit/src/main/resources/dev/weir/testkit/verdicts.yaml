# The policy of verdicts.txt. A door that forwards nothing drops the lines with BACKEND.
trusted_proxies: [127.0.0.1]
clients:
  from: api_key:X-Api-Key
  known:
    acme: { api_keys: [acme-key], plan: vip }
    solo: { api_keys: [solo-key] }
    ours: { api_keys: [ours-key], plan: staff }
limits:
  per-ip: { per: ip, rate: 20/h, unless: { ips: [10.8.0.0/16] } }
groups:
  writes:
    limits:
      all: { rate: 2/min }
routes:
  login:
    path: /login
    methods: [POST]
    to: BACKEND
    limits:
      tries: { per: ip, rate: 2/min }
  item:
    path: /items/{sku}
    to: BACKEND
    limits:
      each: { per: param:sku, rate: 1/min }
  report:
    regex: ^/v\d+/report$
    to: BACKEND
    limits:
      each: { per: ip, rate: 1/min }
  partner:
    host: partner.test
    to: BACKEND
    limits:
      all: { rate: 1/min }
  search:
    path: /search
    to: BACKEND
    limits:
      term: { per: query:q, rate: 1/min }
  quota:
    path: /quota
    to: BACKEND
    limits:
      client: { per: client, rate: 1/min, plans: { vip: 3/min, staff: unlimited } }
  tenant:
    path: /tenant
    to: BACKEND
    limits:
      user: { per: header:X-User, rate: 2/min }
      all: { rate: 3/h }
  orders:
    path: /orders
    group: writes
    to: BACKEND
  carts:
    path: /carts
    group: writes
    to: BACKEND
  shadow:
    path: /shadow
    to: BACKEND
    limits:
      trial: { rate: 1/h, mode: shadow }
  costly:
    path: /costly
    to: BACKEND
    limits:
      units: { rate: 5/min, cost: 2 }
  sliding:
    path: /sliding
    to: BACKEND
    limits:
      all: { rate: 2/10s, algorithm: sliding-window }
  bucket:
    path: /bucket
    to: BACKEND
    limits:
      all: { rate: 1/10s, burst: 2, algorithm: token-bucket }
  leaky:
    path: /leaky
    to: BACKEND
    limits:
      all: { rate: 1/10s, wait: 100ms, algorithm: leaky-bucket }
  fixed:
    path: /fixed
    to: BACKEND
    limits:
      all: { rate: 2/min, algorithm: fixed-window }
  rest:
    path: /**
    to: BACKEND
