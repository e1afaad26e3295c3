routes:
  api:
    path: /**
    limits:
      per-ip: { per: ip, rate: 1000000/s, burst: 1000000 }
      total: { rate: 1000000/s, burst: 1000000 }
    breaker: {}
