limits:
  per-ip: { per: ip, rate: 100/min }
routes:
  login:
    path: /login
    limits:
      failures: { per: ip, rate: 3/min, charge_on: [401] }
  supplier:
    in_code: true
    limits:
      each: { per: client, rate: 2/min }
    breaker: {}
