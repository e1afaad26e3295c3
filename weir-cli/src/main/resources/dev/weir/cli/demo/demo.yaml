listen: "${LISTEN}"
upstreams:
  shop: { servers: ["${SHOP}"] }
routes:
  products:
    path: /products/**
    to: shop
    limits:
      per-ip: { per: ip, rate: 5/10s }
  stock:
    path: /stock/{sku}
    to: shop
    breaker:
      open_when: [{ consecutive_failures: 3 }]
      open_for: 2s
      close_after: 1
  switches:
    path: [/break, /mend]
    methods: [POST]
    to: shop
