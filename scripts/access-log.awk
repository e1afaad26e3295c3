# Writes the same generated requests as any kind of access log, for scripts/bench-replay.
# Usage: awk -v kind=KIND -v lines=COUNT -v pace=REQUESTS_PER_SECOND -f scripts/access-log.awk
# A few of 50,000 callers send most requests, and lines are up to 2 s out of order.

function clock(t) { return sprintf("%02d:%02d:%02d", t / 3600 % 24, t / 60 % 60, t % 60) }
function local(t) { return sprintf("%02d/Jan/2025:%s +0000", 1 + t / 86400, clock(t)) }
function iso(t) { return sprintf("2025-01-%02dT%s.%03d", 1 + t / 86400, clock(t), t * 1000 % 1000) }

# Its single quotes stand for double ones.
function shape(text) {
  gsub(/'/, "\"", text)
  gsub(/AGENT/, "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36", text)
  if (kind == "kong") gsub(/\//, "\\/", text)
  return text "\n"
}

BEGIN {
  srand(1)
  epoch = 1735689600
  combined = "%s - - [%s] '%s %s HTTP/1.1' %d %d 'https://shop.example/' 'AGENT'"
  shapes["combined"] = combined
  shapes["nginx"] = combined " shop.example %.3f"
  shapes["alb"] = "https %s000Z app/shop/0123456789abcdef %s:%d 10.0.0.1:80 0.000 %.3f 0.000 %d %d 310 %d " \
    "'%s https://shop.example:443%s HTTP/1.1' 'AGENT' ECDHE-RSA-AES128-GCM-SHA256 TLSv1.2 " \
    "arn:aws:elasticloadbalancing:eu-west-1:000000000000:targetgroup/shop/0123456789abcdef " \
    "'Root=1-67748580-0123456789abcdef01234567' 'shop.example' 'session-reused' 0 %s000Z 'forward' '-' '-' '10.0.0.1:80' '200' '-' '-'"
  shapes["istio"] = "[%sZ] '%s %s HTTP/1.1' %d - via_upstream - '-' 0 %d %d %d '%s' 'AGENT' " \
    "'01234567-89ab-cdef-0123-456789abcdef' 'shop.example' '10.0.0.1:80' outbound|80||shop 10.0.0.2:41142 10.0.0.2:8080 %s:%d - default"
  shapes["envoy"] = "{'authority':'shop.example','bytes_received':0,'bytes_sent':%d,'downstream_local_address':'10.0.0.2:8080'," \
    "'downstream_remote_address':'%s:%d','duration':%d,'method':'%s','path':'%s','protocol':'HTTP/1.1'," \
    "'request_id':'01234567-89ab-cdef-0123-456789abcdef','response_code':%d,'response_flags':'-','route_name':'default'," \
    "'start_time':'%sZ','upstream_cluster':'outbound|80||shop','upstream_host':'10.0.0.1:80','user_agent':'AGENT','x_forwarded_for':null}"
  shapes["caddy"] = "{'level':'info','ts':%.6f,'logger':'http.log.access','msg':'handled request','request':{'remote_ip':'%s'," \
    "'remote_port':'%d','client_ip':'%s','proto':'HTTP/2.0','method':'%s','host':'shop.example','uri':'%s','headers':{'User-Agent':['AGENT']," \
    "'Accept':['*/*'],'Accept-Encoding':['gzip, br'],'Referer':['https://shop.example/'],'Cookie':['REDACTED']}},'bytes_read':0," \
    "'user_id':'','duration':%.6f,'size':%d,'status':%d,'resp_headers':{'Server':['Caddy'],'Content-Type':['application/json']}}"
  shapes["kong"] = "{'client_ip':'%s','started_at':%.0f,'latencies':{'kong':1,'proxy':%d,'request':%d},'request':{'method':'%s','uri':'%s'," \
    "'size':310,'querystring':{},'headers':{'host':'shop.example','user-agent':'AGENT','accept':'*/*','accept-encoding':'gzip, br'," \
    "'referer':'https://shop.example/'}},'response':{'status':%d,'size':%d,'headers':{'content-type':'application/json','via':'kong'}}," \
    "'tries':[{'ip':'10.0.0.1','port':80,'balancer_latency':0}],'route':{'name':'shop','paths':['/']},'service':{'name':'shop','port':80}}"
  shapes["weir"] = "{'time':'%sZ','ip':'%s','method':'%s','host':'shop.example','path':'%s','status':%d,'duration_ms':%.3f," \
    "'outcome':'allowed','route':'site','over':[],'user_agent':'AGENT','request_id':'7be1c0a4'}"
  if (!(kind in shapes)) {
    print "no such kind of log: " kind >"/dev/stderr"
    exit 2
  }
  line = shape(shapes[kind])

  for (i = 0; i < lines; i++) {
    start = (int(1000 * (i / pace + 2 * rand())) + 0.01) / 1000
    ms = 1 + int(200 * rand() ^ 3)
    end = start + ms / 1000
    caller = int(50000 * rand() ^ 4)
    ip = "198.18." int(caller / 256) "." caller % 256
    port = 40000 + i % 20000
    what = rand()
    method = what < 0.1 ? "POST" : "GET"
    path = what < 0.1 ? "/login" : what < 0.6 ? "/api/stock/" int(9999 * rand()) : "/assets/app-" int(99 * rand()) ".js"
    target = what < 0.6 ? path : path "?v=7"
    status = what < 0.05 ? 401 : 200
    size = int(9999 * rand())
    if (kind == "combined") printf line, ip, local(end), method, target, status, size
    else if (kind == "nginx") printf line, ip, local(end), method, target, status, size, ms / 1000
    else if (kind == "alb") printf line, iso(end), ip, port, ms / 1000, status, status, size, method, target, iso(start)
    else if (kind == "istio") printf line, iso(start), method, target, status, size, ms, ms, ip, ip, port
    else if (kind == "envoy") printf line, size, ip, port, ms, method, target, status, iso(start)
    else if (kind == "caddy") printf line, epoch + end, ip, port, ip, method, target, ms / 1000, size, status
    else if (kind == "weir") printf line, iso(start), ip, method, path, status, ms
    else {
      gsub(/\//, "\\/", target)
      printf line, ip, (epoch + start) * 1000, ms, ms, method, target, status, size
    }
  }
}
