# checkout and payments are examples of a route's team and service labels. Copy a branch for each
# team, and give each receiver your own pager or chat instead of its URL.
route:
  receiver: platform-chat
  group_by: [job, team, service]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    - matchers: ['team="checkout"']
      receiver: checkout-chat
      routes:
        - matchers: ['service="payments"', 'severity="critical"']
          receiver: payments-pager
        - matchers: ['severity="critical"']
          receiver: checkout-pager
    # A team without a branch is not lost.
    - matchers: ['severity="critical"']
      receiver: platform-pager

inhibit_rules:
  # An open breaker explains its own route's 503s and fallbacks, but not its 429s or shedding.
  - source_matchers: ['alertname="WeirBreakerOpen"']
    target_matchers: ['alertname=~"WeirManyRefused|WeirFrequentFallbacks"']
    equal: [job, route]
  - source_matchers: ['alertname="WeirReloadFailed"']
    target_matchers: ['alertname="WeirPoliciesDiffer"']
    equal: [job]

receivers:
  - name: platform-chat
    webhook_configs: [{ url: "http://127.0.0.1:5001/platform-chat" }]
  - name: platform-pager
    webhook_configs: [{ url: "http://127.0.0.1:5001/platform-pager" }]
  - name: checkout-chat
    webhook_configs: [{ url: "http://127.0.0.1:5001/checkout-chat" }]
  - name: checkout-pager
    webhook_configs: [{ url: "http://127.0.0.1:5001/checkout-pager" }]
  - name: payments-pager
    webhook_configs: [{ url: "http://127.0.0.1:5001/payments-pager" }]
