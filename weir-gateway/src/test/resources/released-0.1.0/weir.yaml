listen: 127.0.0.1:0
admin: { listen: 127.0.0.1:0 }
threads: 1
routes:
  fixed: { path: /fixed, respond: { text: ok }, limits: { quota: { per: ip, rate: 5/day } } }
  sliding: { path: /sliding, respond: { text: ok }, limits: { quota: { per: ip, rate: 5/day, algorithm: sliding-window } } }
  bucket: { path: /bucket, respond: { text: ok }, limits: { quota: { per: ip, rate: 5/day, burst: 5 } } }
  token: { path: /token, respond: { text: ok }, limits: { quota: { per: "header:Authorization", rate: 5/month } } }
  learning: { path: /learning, respond: { text: ok }, limits: { all: { rate: 10/s, learn: { min: 1, max: 99 } } } }
