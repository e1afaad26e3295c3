routes:
  prices:
    in_code: true
    limits:
      each: { per: client, rate: 3/min }
    breaker:
      open_when: [{ consecutive_failures: 2 }]
