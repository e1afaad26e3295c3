# A shop that goes on selling while its stock service is down.
#
#   weir run examples/shop.yaml
#
# Shoppers send orders through Weir. For each order the order service asks for the item's stock,
# also through Weir, which is what lets Weir respond for the stock service.

listen: ${LISTEN:-8080}
admin:
  listen: ${ADMIN_LISTEN:-127.0.0.1:9901}

# Weir trusts this header, so the login proxy in front of it must set it, and must drop any
# that a client sends. A request without it is counted by its address.
clients:
  from: header:X-User

upstreams:
  orders:
    servers: ${ORDERS_URL:-http://127.0.0.1:9001}
  stock:
    servers: ${STOCK_URL:-http://127.0.0.1:9002}
    # A shopper is waiting, so give up early and use the cache.
    timeouts: { connect: 1s, response: 3s }

routes:
  orders:
    path: /orders
    methods: [POST]
    to: orders
    # An order is charged to both limits or to neither, so one user's refused flood
    # takes nothing from the others.
    limits:
      all: { rate: 1000/s }
      per-user: { per: client, rate: 10/min }

  stock:
    path: /stock/{sku}
    methods: [GET]
    to: stock
    breaker:
      # Judge the last 100 calls, and only once there are 100.
      window: 100 calls
      min_calls: 100
      # Either is enough.
      open_when:
        - { error_rate: 40% }
        - { mean_latency: 1s }
      open_for: 30s
    fallback:
      # The item's last good response, from the first failure on. Stock is the same for everyone,
      # so one order's response may serve another's. An item that nobody has asked for within a
      # day is not there, and its order fails: better than selling what may not exist.
      - cache: { max_age: 24h, shared: true }
