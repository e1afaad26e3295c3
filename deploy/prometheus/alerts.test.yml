# promtool test rules alerts.test.yml
# Samples are 30s apart, so 0+300x60 is ten requests a second for half an hour.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: over 30% rejected fires, summed over causes and nodes
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_route_info{job="weir",instance="b",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+180x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+60x60 }
      - { series: 'weir_requests_total{job="weir",instance="b",route="orders",outcome="open"}', values: 0+60x60 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WeirManyRefused, exp_alerts: [] }
      - eval_time: 7m
        alertname: WeirManyRefused
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: critical }
            exp_annotations:
              summary: orders rejects 40% of its requests
              description: &WeirManyRefused >-
                The outcome label of weir_requests_total says why, and the admin port's dashboard
                says who. If a limit is wrong, switch it to shadow mode there.

  - name: a quarter refused, planned maintenance and unrouted requests are quiet
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+225x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+75x60 }
      - { series: 'weir_route_info{job="weir",instance="a",route="old"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="old",outcome="maintenance"}', values: 0+300x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="",outcome="refused"}', values: 0+300x60 }
    alert_rule_test:
      - { eval_time: 20m, alertname: WeirManyRefused, exp_alerts: [] }

  - name: a route's own severity counts, and one without labels falls to the platform team
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop",severity="info"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+300x60 }
      - { series: 'weir_route_info{job="weir",instance="a",route="bare"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="bare",outcome="refused"}', values: 0+300x60 }
    alert_rule_test:
      - eval_time: 7m
        alertname: WeirManyRefused
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: info }
            exp_annotations:
              summary: orders rejects 100% of its requests
              description: *WeirManyRefused
          - exp_labels: { job: weir, route: bare, team: platform, service: bare, severity: critical }
            exp_annotations:
              summary: bare rejects 100% of its requests
              description: *WeirManyRefused

  - name: nodes that disagree on a route's labels give one alert
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_route_info{job="weir",instance="b",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_route_info{job="weir",instance="c",route="orders",team="search"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+300x60 }
    alert_rule_test:
      - eval_time: 7m
        alertname: WeirManyRefused
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: critical }
            exp_annotations:
              summary: orders rejects 100% of its requests
              description: *WeirManyRefused

  - name: a run of 429s fires once it has lasted
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+2940x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+60x60 }
    alert_rule_test:
      - { eval_time: 14m, alertname: WeirLasting429s, exp_alerts: [] }
      - eval_time: 17m
        alertname: WeirLasting429s
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: warning }
            exp_annotations:
              summary: Limits keep refusing 2 requests a second on orders
              description: &WeirLasting429s >-
                See the most refused clients on the admin port's dashboard. A few suggest a
                scraper or a retry loop; many suggest that the limit is too low.

  - name: a short run of 429s, or a tiny share of heavy traffic, is quiet
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+300x20 6000x40 }
      - { series: 'weir_route_info{job="weir",instance="a",route="busy"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="busy",outcome="allowed"}', values: 0+30000x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="busy",outcome="refused"}', values: 0+60x60 }
    alert_rule_test:
      - { eval_time: 17m, alertname: WeirLasting429s, exp_alerts: [] }

  - name: a breaker that keeps opening fires before its symptoms, and ends with them
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_breaker_state{job="weir",instance="a",route="orders"}', values: 2 2 1 2 2 0 2x18 0x30 }
      - { series: 'weir_breaker_state{job="weir",instance="b",route="orders"}', values: 0x60 }
      - { series: 'weir_breaker_calls_total{job="weir",instance="a",route="orders",result="rejected"}', values: 0+300x24 7200x30 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="degraded"}', values: 0+300x24 7200x30 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0x24 300+300x30 }
    alert_rule_test:
      - { eval_time: 3m, alertname: WeirBreakerOpen, exp_alerts: [] }
      - eval_time: 5m
        alertname: WeirBreakerOpen
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: critical }
            exp_annotations:
              summary: The breaker of orders is open on 1 node(s)
              description: &WeirBreakerOpen >-
                Its upstream is failing or slow, or an override holds it open. The admin port's
                dashboard gives the reason. It closes by itself once its probes succeed.
      - eval_time: 13m
        alertname: WeirBreakerOpen
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: critical }
            exp_annotations:
              summary: The breaker of orders is open on 1 node(s)
              description: *WeirBreakerOpen
      - { eval_time: 14m, alertname: WeirBreakerOpen, exp_alerts: [] }
      - { eval_time: 14m, alertname: WeirFrequentFallbacks, exp_alerts: [] }

  - name: a breaker that opens once and recovers is quiet
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_breaker_state{job="weir",instance="a",route="orders"}', values: 0 2 2 1 0x30 }
      - { series: 'weir_breaker_calls_total{job="weir",instance="a",route="orders",result="rejected"}', values: 0 300 600x30 }
    alert_rule_test:
      - { eval_time: 4m30s, alertname: WeirBreakerOpen, exp_alerts: [] }
      - { eval_time: 6m, alertname: WeirBreakerOpen, exp_alerts: [] }

  - name: frequent fallbacks fire
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+240x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="degraded"}', values: 0+60x60 }
    alert_rule_test:
      - { eval_time: 9m, alertname: WeirFrequentFallbacks, exp_alerts: [] }
      - eval_time: 12m
        alertname: WeirFrequentFallbacks
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: warning }
            exp_annotations:
              summary: Fallbacks serve 20% of the requests to orders
              description: &WeirFrequentFallbacks >-
                Clients get stale or substitute responses, as weir_fallbacks_total shows by kind. The
                upstream is failing or overloaded, or the route is switched off.

  - name: shedding fires
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+270x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="shed"}', values: 0+30x60 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WeirShedding, exp_alerts: [] }
      - eval_time: 7m
        alertname: WeirShedding
        exp_alerts:
          - exp_labels: { job: weir, route: orders, team: checkout, service: shop, severity: warning }
            exp_annotations:
              summary: orders sheds 10% of its requests
              description: &WeirShedding >-
                Its upstream is at its concurrency limit, or has asked for a pause. Add capacity,
                or find what slowed it in weir_upstream_duration_seconds.

  - name: a few fallbacks and a little shedding are quiet
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+279x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="degraded"}', values: 0+15x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="shed"}', values: 0+6x60 }
    alert_rule_test:
      - { eval_time: 20m, alertname: WeirFrequentFallbacks, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirShedding, exp_alerts: [] }

  - name: trivial traffic is quiet, however it fares
    interval: 30s
    input_series:
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="refused"}', values: 0+5x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="shed"}', values: 0+5x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="degraded"}', values: 0+2x60 }
      - { series: 'weir_breaker_state{job="weir",instance="a",route="orders"}', values: 2x60 }
      - { series: 'weir_breaker_calls_total{job="weir",instance="a",route="orders",result="rejected"}', values: 0+2x60 }
    alert_rule_test:
      - { eval_time: 20m, alertname: WeirManyRefused, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirLasting429s, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirBreakerOpen, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirFrequentFallbacks, exp_alerts: [] }
      - { eval_time: 20m, alertname: WeirShedding, exp_alerts: [] }

  - name: the store fires for the node that has lost it, until it is back
    interval: 30s
    input_series:
      - { series: 'weir_store_up{job="weir",instance="a"}', values: 1x4 0x15 1x20 }
      - { series: 'weir_store_up{job="weir",instance="b"}', values: 1x4 0 1x34 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WeirStoreAway, exp_alerts: [] }
      - eval_time: 8m
        alertname: WeirStoreAway
        exp_alerts:
          - exp_labels: { job: weir, instance: a, team: platform, service: weir, severity: critical }
            exp_annotations:
              summary: a cannot reach its Redis
              description: &WeirStoreAway >-
                Its limits follow on_failure: by default each node enforces its own share. The
                node's log names the cause.
      - { eval_time: 13m, alertname: WeirStoreAway, exp_alerts: [] }

  - name: etcd fires for the node that has lost it, until it is back
    interval: 30s
    input_series:
      - { series: 'weir_etcd_up{job="weir",instance="a"}', values: 1x4 0x19 1x20 }
      - { series: 'weir_etcd_up{job="weir",instance="b"}', values: 1x4 0 1x38 }
    alert_rule_test:
      - { eval_time: 6m, alertname: WeirEtcdAway, exp_alerts: [] }
      - eval_time: 10m
        alertname: WeirEtcdAway
        exp_alerts:
          - exp_labels: { job: weir, instance: a, team: platform, service: weir, severity: warning }
            exp_annotations:
              summary: a cannot reach its etcd
              description: >-
                The last good policy serves, but no change reaches this node, and a new node with
                no saved copy cannot start. The node's log names the cause.
      - { eval_time: 15m, alertname: WeirEtcdAway, exp_alerts: [] }

  - name: a failed reload fires until it is fixed
    interval: 30s
    input_series:
      - { series: 'weir_policy_last_reload_successful{job="weir",instance="a"}', values: 1 0x240 1x10 }
      - { series: 'weir_policy_last_reload_successful{job="weir",instance="b"}', values: 1 0 0 1x250 }
    alert_rule_test:
      - { eval_time: 1m, alertname: WeirReloadFailed, exp_alerts: [] }
      - eval_time: 3m
        alertname: WeirReloadFailed
        exp_alerts:
          - exp_labels: { job: weir, instance: a, team: platform, service: weir, severity: warning }
            exp_annotations:
              summary: a refused the newest policy
              description: &WeirReloadFailed >-
                The last good one is still in use, but a new node may fail to start. /api/status and
                the log give the errors. Fix the policy or roll it back.
      - eval_time: 2h
        alertname: WeirReloadFailed
        exp_alerts:
          - exp_labels: { job: weir, instance: a, team: platform, service: weir, severity: warning }
            exp_annotations:
              summary: a refused the newest policy
              description: *WeirReloadFailed
      - { eval_time: 2h2m, alertname: WeirReloadFailed, exp_alerts: [] }

  - name: a resource that stays nearly used up fires, and a short peak does not
    interval: 30s
    input_series:
      - { series: 'weir_budget_used{job="weir",instance="a",resource="memory"}', values: 90x20 }
      - { series: 'weir_budget_limit{job="weir",instance="a",resource="memory"}', values: 100x20 }
      - { series: 'weir_budget_used{job="weir",instance="a",resource="descriptors"}', values: 99x4 10x15 }
      - { series: 'weir_budget_limit{job="weir",instance="a",resource="descriptors"}', values: 100x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: WeirShortOfResources, exp_alerts: [] }
      - eval_time: 6m
        alertname: WeirShortOfResources
        exp_alerts:
          - exp_labels: { job: weir, instance: a, resource: memory, team: platform, service: weir, severity: warning }
            exp_annotations:
              summary: a uses 90% of its memory
              description: >-
                At the limit, the addresses that hold the most give way, and the node's log names
                them. If the traffic is legitimate, add nodes, memory or descriptors.

  - name: nodes that stay on different policies fire, and another fleet does not count
    interval: 30s
    input_series:
      - { series: 'weir_policy_info{job="weir",instance="a",hash="old"}', values: 1x60 }
      - { series: 'weir_policy_info{job="weir",instance="b",hash="new"}', values: 1x60 }
      - { series: 'weir_policy_info{job="edge",instance="c",hash="other"}', values: 1x60 }
    alert_rule_test:
      - eval_time: 16m
        alertname: WeirPoliciesDiffer
        exp_alerts:
          - exp_labels: { job: weir, team: platform, service: weir, severity: warning }
            exp_annotations:
              summary: The nodes of weir serve 2 different policies
              description: &WeirPoliciesDiffer >-
                A rollout is stuck, or a node has lost its policy's source. weir_policy_info gives
                each node's hash.

  - name: a ten-minute rollout is quiet, with its new nodes, labels and counters
    interval: 30s
    input_series:
      - { series: 'weir_policy_info{job="weir",instance="a",hash="old"}', values: 1x20 stale }
      - { series: 'weir_policy_info{job="weir",instance="b",hash="new"}', values: 1x60 }
      - { series: 'weir_policy_info{job="weir",instance="c",hash="new"}', values: _x20 1x40 }
      - { series: 'weir_route_info{job="weir",instance="a",route="orders",team="checkout",service="shop"}', values: 1x20 stale }
      - { series: 'weir_route_info{job="weir",instance="b",route="orders",team="search"}', values: 1x60 }
      - { series: 'weir_requests_total{job="weir",instance="a",route="orders",outcome="allowed"}', values: 0+300x20 stale }
      - { series: 'weir_requests_total{job="weir",instance="b",route="orders",outcome="allowed"}', values: 0+300x10 0+300x50 }
      - { series: 'weir_requests_total{job="weir",instance="b",route="orders",outcome="shed"}', values: 0 60 60x58 }
      - { series: 'weir_store_up{job="weir",instance="b"}', values: 0 0 1x58 }
      - { series: 'weir_store_up{job="weir",instance="c"}', values: _x4 0 0 1x50 }
    alert_rule_test:
      - { eval_time: 9m, alertname: WeirPoliciesDiffer, exp_alerts: [] }
      - { eval_time: 16m, alertname: WeirPoliciesDiffer, exp_alerts: [] }
      - { eval_time: 3m, alertname: WeirStoreAway, exp_alerts: [] }
      - { eval_time: 6m, alertname: WeirShedding, exp_alerts: [] }
      - { eval_time: 12m, alertname: WeirManyRefused, exp_alerts: [] }
