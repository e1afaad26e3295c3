# A game that survives launch day, and gives up group chat before private messages.
#
#   weir run examples/game.yaml

listen: ${LISTEN:-8080}
admin:
  listen: ${ADMIN_LISTEN:-127.0.0.1:9901}

upstreams:
  accounts:
    servers: ${ACCOUNTS_URL:-http://127.0.0.1:9001}
  social:
    servers: ${SOCIAL_URL:-http://127.0.0.1:9002}

groups:
  # Every route of the social service, so that a breaker can watch the service as a whole.
  social:
    to: social

routes:
  login:
    path: /login
    methods: [POST]
    to: accounts
    limits:
      # A bucket: 5,000 players get in at once when the doors open, and 1,000 more each second.
      # The others get 429, with a Retry-After that says when to come back.
      all: { rate: 1000/s, burst: 5000 }

  # No breaker: these go on, however the service is doing.
  private-messages:
    path: /messages/**
    group: social

  group-chat:
    path: /chat/**
    group: social
    breaker:
      # Judge the whole group's calls, private messages too. They go on while chat is closed,
      # so chat stays closed for as long as the service is unhealthy.
      watch: social
      window: 1000 calls
      # Both at once, for five minutes without a break.
      open_when:
        - { error_rate: 30%, mean_latency: 800ms, for: 5min }
    fallback:
      # Something that the game can show to players.
      - respond:
          status: 503
          headers: { Retry-After: 60 }
          json: { chat: closed, message: "Group chat is resting. Private messages still work." }
