global:
  scrape_interval: 15s # The rules look two minutes back, so keep this at 30s or less.
  evaluation_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers:
    - static_configs: [{ targets: ["127.0.0.1:9093"] }]

scrape_configs:
  # One job for each fleet: the gateways that should serve the same policy.
  - job_name: weir
    honor_labels: true # A route's team, service and severity go before a target's.
    static_configs: [{ targets: ["127.0.0.1:9901"] }]
