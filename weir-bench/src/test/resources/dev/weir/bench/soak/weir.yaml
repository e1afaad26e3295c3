# The soak's policy. Route.java holds what each limit must keep to. A reload rewrites SPIN.
listen:
  - 127.0.0.1:${PORT}
  - { address: "127.0.0.1:${TLS_PORT}", tls: { cert: ../cert.pem, key: ../key.pem } }
admin: { listen: "127.0.0.1:${ADMIN_PORT}" }
transport: ${TRANSPORT}
threads: 2
state_dir: state
access_log: access.log
decision_log: decisions.log
store: { redis: "${REDIS}", timeout: 1s }
trusted_proxies: [127.0.0.1]
timeouts: { headers: 30s, idle: 30s, keep_alive: 30s }
max_keys: 500
max_body: 2MB
max_buffer: 256KB
max_cache: 2MB
abuse: { mode: enforce, rate: 60/min, for: 1min, unless: { ips: [192.0.2.1] } }
response_headers: { X-Policy: "vSPIN" }
limits:
  here: { in_flight: 10000, scope: node }
groups:
  fleet:
    limits:
      open: { in_flight: 10000 }
upstreams:
  pair:
    servers: ["${A}", { url: "${B}", weight: SPIN }]
    timeouts: &timeouts { response: 3s, idle: 30s }
    eject: { after: 3, for: 2s }
    health: { path: /health, every: 2s }
  second: { servers: ["${H2}"], protocol: http2, timeouts: *timeouts }
  narrow: { servers: ["${A}"], concurrency: "${CONCURRENCY:-2}", timeouts: *timeouts }
  few: { servers: ["${A}", "${B}"], concurrency: adaptive, max_connections: 2, timeouts: *timeouts }
  frail: { servers: ["${FRAIL}"], timeouts: *timeouts }
  passing-SPIN: { servers: ["${B}"], timeouts: *timeouts }
routes:
  plain: { path: /plain/*, group: fleet, to: pair }
  second: { path: /second/*, group: fleet, to: second }
  few: { path: /few/*, group: fleet, to: few, idempotent: true }
  passing: { path: /passing/*, to: passing-SPIN }
  narrow: { path: /narrow/*, group: fleet, to: narrow }
  strict:
    path: /strict/*
    to: pair
    limits:
      count: { per: header:X-Key, rate: "${COUNT:-10}/12h", on_failure: refuse }
  lenient:
    path: /lenient/*
    group: fleet
    to: pair
    limits:
      count: { per: header:X-Key, rate: "${COUNT:-10}/12h" }
  node:
    path: /node/*
    group: fleet
    to: pair
    limits:
      count: { per: header:X-Key, rate: "${COUNT:-10}/12h", scope: node }
  leased:
    path: /leased/*
    to: pair
    limits:
      count: { per: header:X-Key, rate: 1/12h, burst: 200, on_failure: refuse }
  waiting:
    path: /waiting/*
    group: fleet
    to: pair
    limits:
      pace: { per: header:X-Key, rate: 1/s, burst: 2, wait: 1500ms, on_failure: refuse }
  slots:
    path: /slots/*
    group: fleet
    to: pair
    limits:
      open: { per: header:X-Key, in_flight: "${CONCURRENCY:-2}", on_failure: refuse }
  login:
    path: /login/*
    group: fleet
    to: pair
    limits:
      count: { per: "body:/user", rate: "${COUNT:-10}/12h", on_failure: refuse, missing: refuse }
  chat:
    path: /chat/*
    group: fleet
    to: pair
    limits:
      tokens:
        per: header:X-Key
        rate: 100/12h
        cost: { reserve: 10, settle: "json:/usage" }
        on_failure: refuse
  flood:
    path: /flood/*
    to: pair
    limits:
      keys: { per: header:X-Key, rate: 2/10min, scope: node }
      addresses: { per: ip, rate: 100/min }
  cached:
    path: /cached/*
    group: fleet
    to: frail
    breaker: &breaker { open_when: [{ consecutive_failures: 3 }], open_for: 1s, close_after: 2 }
    fallback:
      - cache: { shared: true, scope: fleet }
      - to: second
      - respond: { text: spare }
  orders:
    path: /orders/*
    group: fleet
    to: frail
    breaker: *breaker
    fallback:
      - queue: { amqp: "${AMQP}", name: orders, keep_headers: [X-Sum], drop_headers: [X-Key] }
