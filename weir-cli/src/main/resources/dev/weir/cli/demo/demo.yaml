listen: "${LISTEN}"
admin: { listen: "${ADMIN}", token: "${ADMIN_TOKEN}" }
trusted_proxies: [127.0.0.1]      # so that one machine can play many clients

upstreams:
  shop:
    servers: ["${SHOP_1}", "${SHOP_2}"]
    health: { path: /health, every: 2s }
  orders: { servers: ["${ORDERS}"] }

routes:
  products:
    path: /products/**
    to: shop
    limits:
      per-ip: { per: ip, rate: 5/10s }
  search:
    path: /search
    to: shop
    limits:
      trial: { per: ip, rate: 2/s, mode: shadow }
  checkout:
    path: /checkout
    to: orders
    breaker: { window: 60 calls, open_for: 5s }
  stock:
    path: /stock/{sku}
    to: orders
    breaker: { window: 60 calls, open_for: 5s }
    fallback:
      - cache: { max_age: 1h, shared: true }
      - respond: { json: { in_stock: null } }
  switches:
    path: [/break, /mend, /again]
    methods: [POST]
    to: shop
