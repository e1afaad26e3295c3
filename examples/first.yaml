listen: 8080
routes:
  login:
    path: /login
    methods: [POST]
    to: http://127.0.0.1:9000
    limits:
      failures: { per: ip, rate: 5/min, charge_on: [401, 403] }
  api:
    path: /**
    to: http://127.0.0.1:9000
    limits:
      per-ip: { per: ip, rate: 100/min }
    breaker: {}
