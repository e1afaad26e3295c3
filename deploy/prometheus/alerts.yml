# A job is one fleet. A route's labels team, service and severity go on its alerts.
groups:
  - name: weir
    rules:
      - record: route_outcome:weir_requests:rate2m
        expr: sum by (job, route, outcome) (rate(weir_requests_total{route!=""}[2m]))

      # A route with under one request a second has no series here, and so no alert on its shares.
      - record: route_outcome:weir_requests:ratio_rate2m
        expr: |
          route_outcome:weir_requests:rate2m
          / on (job, route) group_left ()
          (sum by (job, route) (route_outcome:weir_requests:rate2m) >= 1)

      # One series for each route, even while nodes disagree on its labels: those that most have.
      - record: route:weir_owner:info
        expr: |
          topk by (job, route) (1, count by (job, route, team, service, severity) (weir_route_info)) ^ 0

      - alert: WeirManyRefused
        expr: |
          (sum by (job, route) (
            route_outcome:weir_requests:ratio_rate2m{outcome=~"refused|open|shed|store_away|tokens_busy|overloaded"}
          ) > 0.3)
          * on (job, route) group_left (team, service, severity) route:weir_owner:info
        for: 5m
        labels:
          team: '{{ or $labels.team "platform" }}'
          service: '{{ or $labels.service $labels.route }}'
          severity: '{{ or $labels.severity "critical" }}'
        annotations:
          summary: "{{ $labels.route }} rejects {{ $value | humanizePercentage }} of its requests"
          description: >-
            The outcome label of weir_requests_total says why, and the admin port's dashboard says
            who. If a limit is wrong, switch it to shadow mode there.

      - alert: WeirLasting429s
        expr: |
          (sum by (job, route) (
            route_outcome:weir_requests:rate2m{outcome="refused"} >= 1
            and route_outcome:weir_requests:ratio_rate2m > 0.01
          ))
          * on (job, route) group_left (team, service, severity) route:weir_owner:info
        for: 15m
        labels:
          team: '{{ or $labels.team "platform" }}'
          service: '{{ or $labels.service $labels.route }}'
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: "Limits keep refusing {{ $value | humanize }} requests a second on {{ $labels.route }}"
          description: >-
            See the most refused clients on the admin port's dashboard. A few suggest a scraper or
            a retry loop; many suggest that the limit is too low.

      # It spans a breaker's half-open spells, and ends no sooner than the alerts that it inhibits.
      # One opening of the default 60s does not last long enough.
      - alert: WeirBreakerOpen
        expr: |
          (
            count by (job, route) (max_over_time(weir_breaker_state[2m]) > 0)
            and sum by (job, route) (rate(weir_breaker_calls_total{result="rejected"}[2m])) > 0.1
          )
          * on (job, route) group_left (team, service, severity) route:weir_owner:info
        for: 4m
        labels:
          team: '{{ or $labels.team "platform" }}'
          service: '{{ or $labels.service $labels.route }}'
          severity: '{{ or $labels.severity "critical" }}'
        annotations:
          summary: "The breaker of {{ $labels.route }} is open on {{ $value }} node(s)"
          description: >-
            Its upstream is failing or slow, or an override holds it open. The admin port's
            dashboard gives the reason. It closes by itself once its probes succeed.

      - alert: WeirFrequentFallbacks
        expr: |
          (sum by (job, route) (route_outcome:weir_requests:ratio_rate2m{outcome="degraded"}) > 0.1)
          * on (job, route) group_left (team, service, severity) route:weir_owner:info
        for: 10m
        labels:
          team: '{{ or $labels.team "platform" }}'
          service: '{{ or $labels.service $labels.route }}'
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: "Fallbacks serve {{ $value | humanizePercentage }} of the requests to {{ $labels.route }}"
          description: >-
            Clients get stale or substitute responses, as weir_fallbacks_total shows by kind. The
            upstream is failing or overloaded, or the route is switched off.

      - alert: WeirShedding
        expr: |
          (sum by (job, route) (route_outcome:weir_requests:ratio_rate2m{outcome="shed"}) > 0.05)
          * on (job, route) group_left (team, service, severity) route:weir_owner:info
        for: 5m
        labels:
          team: '{{ or $labels.team "platform" }}'
          service: '{{ or $labels.service $labels.route }}'
          severity: '{{ or $labels.severity "warning" }}'
        annotations:
          summary: "{{ $labels.route }} sheds {{ $value | humanizePercentage }} of its requests"
          description: >-
            Its upstream is at its concurrency limit, or has asked for a pause. Add capacity, or
            find what slowed it in weir_upstream_duration_seconds.

      - alert: WeirShortOfResources
        expr: weir_budget_used / weir_budget_limit > 0.8
        for: 5m
        labels: { team: platform, service: weir, severity: warning }
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its {{ $labels.resource }}"
          description: >-
            At the limit, the addresses that hold the most give way, and the node's log names them.
            If the traffic is legitimate, add nodes, memory or descriptors.

      # For each node, so that the first moments of one new node after another do not add up.
      - alert: WeirStoreAway
        expr: avg_over_time(weir_store_up[2m]) < 0.5
        for: 3m
        labels: { team: platform, service: weir, severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its Redis"
          description: >-
            Its limits follow on_failure: by default each node enforces its own share. The node's
            log names the cause.

      - alert: WeirEtcdAway
        expr: avg_over_time(weir_etcd_up[2m]) < 0.5
        for: 5m
        labels: { team: platform, service: weir, severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach its etcd"
          description: >-
            The last good policy serves, but no change reaches this node, and a new node with no
            saved copy cannot start. The node's log names the cause.

      - alert: WeirReloadFailed
        expr: weir_policy_last_reload_successful == 0
        for: 2m
        labels: { team: platform, service: weir, severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused the newest policy"
          description: >-
            The last good one is still in use, but a new node may fail to start. /api/status and the
            log give the errors. Fix the policy or roll it back.

      - alert: WeirPoliciesDiffer
        expr: count by (job) (count by (job, hash) (weir_policy_info)) > 1
        for: 15m
        labels: { team: platform, service: weir, severity: warning }
        annotations:
          summary: "The nodes of {{ $labels.job }} serve {{ $value }} different policies"
          description: >-
            A rollout is stuck, or a node has lost its policy's source. weir_policy_info gives each
            node's hash.
