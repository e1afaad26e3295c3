package dev.weir.bench;

import java.nio.file.Path;
import java.util.List;

/** nginx with three {@code limit_req} zones; also the backend behind every contender. */
record NginxContender(String name) implements Contender {
  static final NginxContender PEER = new NginxContender("nginx");

  /** Two connections, and room to spare: nginx closes idle ones when it is nearly full. */
  private static final int SLOTS_A_CALLER = 3;

  private static final String BASIC_AUTH =
      "auth_basic weir; auth_basic_user_file ../" + AccessFiles.USERS + ";";

  private static final String GZIP =
      "gzip on; gzip_comp_level 4; gzip_types application/json; gzip_vary on;";

  private static final String CACHE = "proxy_cache_path cache keys_zone=all:1m; proxy_cache all;";

  /** Ends a {@code listen} line. */
  private static final String TLS =
      "ssl http2; ssl_protocols TLSv1.3; ssl_certificate %1$s; ssl_certificate_key %1$s"
          .formatted(BenchTls.FILE);

  @Override
  public String configuration(Workload work, GatewayPorts ports) {
    return proxy(
        work,
        ports,
        """
        limit_req_zone $server_port zone=total:1m rate=1000000r/s;
        limit_req_zone $binary_remote_addr zone=address:1m rate=1000000r/s;
        limit_req_zone $http_x_key zone=key:1m rate=%s;
        limit_req_status 429;
        limit_req_log_level info;
        %s
        """
            .formatted(
                work.flood() ? "1r/m" : "1000000r/s",
                switch (work.rules().feature()) {
                  case GZIP -> GZIP;
                  case CACHE_HIT -> CACHE;
                  case BASIC_AUTH -> BASIC_AUTH;
                  default -> "";
                }),
        """
        limit_req zone=total burst=1000000 nodelay;
        limit_req zone=address burst=1000000 nodelay;
        limit_req zone=key %s nodelay;
        """
            .formatted(work.flood() ? "" : "burst=1000000"));
  }

  @Override
  public List<String> command(Path configuration) {
    return List.of("nginx", "-p", configuration.getParent() + "/", "-c", configuration.toString());
  }

  /** A proxy, with the lines that declare its limits and those that apply them. */
  static String proxy(Workload work, GatewayPorts ports, String declared, String applied) {
    return around(
        Math.max(4096, SLOTS_A_CALLER * work.connections()),
        """
        %s
        upstream backend {
          server 127.0.0.1:%d;
          keepalive %d;
          keepalive_requests 1000000000;
          keepalive_timeout 1h;
        }
        server {
          listen 127.0.0.1:%d backlog=4096 %s;
          location / {
            %s
            proxy_pass http://backend;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
            proxy_max_temp_file_size 0;
            %s
          }
          %s
        }
        """
            .formatted(
                declared,
                ports.backend(),
                Math.max(1024, work.connections()),
                ports.gateway(),
                work.isSecure() ? TLS : "",
                applied,
                work.bodyBytes() > 4000 ? "proxy_buffer_size 64k; proxy_buffers 8 64k;" : "",
                work.protocol() == Workload.ClientProtocol.WEBSOCKET
                    ? tunnel(ports, applied)
                    : ""));
  }

  private static String tunnel(GatewayPorts ports, String applied) {
    return """
    location = %s {
      %s
      proxy_pass http://127.0.0.1:%d;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }
    """
        .formatted(WebSocketEcho.PATH, applied, ports.echo());
  }

  /** Answers the small body from memory, and any other from the file named after its size. */
  static String backend(int port) {
    return around(
        SLOTS_A_CALLER * Workload.MOST_CONNECTIONS,
        """
        default_type application/json;
        sendfile on;
        open_file_cache max=16;
        server {
          listen 127.0.0.1:%d backlog=4096;
          location = /r0/bytes/%2$d { return 200 '%3$s'; }
          location /r0/public/ {
            add_header Cache-Control "public, max-age=86400";
            if ($uri ~ /%2$d$) { return 200 '%3$s'; }
            root .;
          }
          location = /v1/traces { return 200; }
          location / {
            if ($uri ~ /%2$d$) { return 200 '%3$s'; }
            root .;
          }
        }
        """
            .formatted(port, Workload.SMALL_BODY, BenchEnvironment.body(Workload.SMALL_BODY)));
  }

  private static String around(int connections, String http) {
    return """
    daemon off;
    worker_processes 1;
    pid nginx.pid;
    error_log stderr warn;
    events { worker_connections %d; }
    http {
    access_log off;
    keepalive_requests 1000000000;
    keepalive_timeout 1h;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    %s}
    """
        .formatted(connections, http);
  }
}
