package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/**
 * nginx with a token bucket in Redis: one {@code EVALSHA} for each request, on pooled connections.
 * The script does the least that an exact bucket can, with one number for each key.
 */
record NginxLuaContender(String name) implements Contender {
  static final NginxLuaContender PEER = new NginxLuaContender("nginx-lua");

  private static final String MODULES =
      """
      load_module /usr/lib/nginx/modules/ndk_http_module.so;
      load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
      """;

  private static final String LIMITER =
      """
      init_by_lua_block {
        local redis = require "nginx.redis"
        local script = [[
          local gap, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
          local time = redis.call("TIME")
          local now = time[1] * 1000000 + time[2]
          local full = math.max(tonumber(redis.call("GET", KEYS[1]) or 0), now) + gap
          local left = burst - (full - now) / gap
          if left < 0 then return -1 end
          redis.call("SET", KEYS[1], full, "PX", math.ceil((full - now) / 1000) + 1000)
          return left
        ]]
        local sha
        package.loaded.limit = function()
          local link = redis:new()
          assert(link:connect("127.0.0.1", %d))
          sha = sha or assert(link:script("load", script))
          local left = assert(link:evalsha(sha, 1, "key:" .. ngx.var.http_x_key, "%d", "%d"))
          link:set_keepalive(3600000, 1024)
          if left < 0 then return ngx.exit(429) end
          ngx.header["X-RateLimit-Remaining"] = left
        end
      }
      """;

  @Override
  public String configuration(Workload work, GatewayPorts ports) {
    return MODULES
        + NginxContender.proxy(
            work,
            ports,
            LIMITER.formatted(
                ports.redis(), 1_000_000 / BenchLimits.SHARED_RATE, BenchLimits.LARGE_BURST),
            "access_by_lua_block { package.loaded.limit() }");
  }

  @Override
  public List<String> command(Path configuration) {
    return NginxContender.PEER.command(configuration);
  }
}
