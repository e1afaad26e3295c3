package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** HAProxy with three stick tables. */
record HaproxyContender(String name) implements Contender {
  static final HaproxyContender PEER = new HaproxyContender("haproxy");

  @Override
  public String configuration(Workload work, GatewayPorts ports) {
    return """
    global
      default-path config
      nbthread 1
      maxconn 2000
    defaults
      mode http
      timeout connect 5s
      timeout client 60s
      timeout server 60s
    backend total
      stick-table type integer size 1 expire 1m store http_req_rate(1s)
    backend address
      stick-table type ip size 10k expire 1m store http_req_rate(1s)
    backend key
      stick-table type string len 32 size 10k expire 1m store http_req_rate(%s)
    frontend gateway
      bind 127.0.0.1:%d %s
      http-request track-sc0 int(0) table total
      http-request track-sc1 src table address
      http-request track-sc2 req.hdr(x-key) table key
      acl over sc_http_req_rate(0) gt 1000000
      acl over sc_http_req_rate(1) gt 1000000
      acl over sc_http_req_rate(2) gt %d
      http-request return status 429 content-type text/plain string "Too many requests" if over
      default_backend origin
    backend origin
      http-reuse always
      server origin 127.0.0.1:%d
    """
        .formatted(
            work.flood() ? "1m" : "1s",
            ports.gateway(),
            work.isSecure() ? "ssl crt " + BenchTls.FILE + " alpn h2,http/1.1" : "",
            work.flood() ? 1 : 1_000_000,
            ports.backend());
  }

  @Override
  public List<String> command(Path configuration) {
    return List.of("haproxy", "-db", "-f", configuration.toString());
  }
}
